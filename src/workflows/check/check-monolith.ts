import { StatesplitError } from '../../base/diagnostic.js';
import type { ComponentSecrets, NotChecked } from '../../base/findings.js';
import type { Checked, RootOutcome } from '../../check/assemble.js';
import { plannedSecrets } from '../../check/secrets/by-component.js';
import { isRemoteState, secretsInState } from '../../check/secrets/in-state.js';
import { monolithOf, openMonolith } from '../../io/monolith.js';
import { engineFor, type LoadOptions } from '../../io/root.js';
import { planIn } from '../../split/plan/environments.js';
import type { SplitPlan } from '../../split/plan/model.js';
import { isFence } from '../../terraform/state/fence.js';
import { planSplit } from '../plan.js';
import { type CheckDepth, checkRoot } from './check-root.js';
import { nameIn, type OpenRoot, openRoot } from './open-root.js';

const UNSPLIT: NotChecked = {
  code: 'secrets-by-component',
  message: 'Which components will hold secrets: no split can be planned.',
  remedy: '`statesplit plan` says why.',
};

const LOST_MARKS: NotChecked = {
  code: 'remote-state-marks',
  message: 'Copies of sensitive outputs that do not look like secrets: remote state drops the mark.',
  remedy: 'Check the roots that this one reads: it holds every secret in their outputs.',
};

export async function checkMonolith(given: LoadOptions, depth: CheckDepth): Promise<Checked> {
  const { options, roots: loaded } = await openMonolith(given);
  const opened: OpenRoot[] = [];
  for (const one of loaded) opened.push(await openRoot(one, options.state));
  const rules = loaded[0].rules.check;
  const engine = engineFor(loaded[0], opened[0]?.found, options);
  // What a migration has fenced is split already.
  const isSplittable = ({ state }: OpenRoot): boolean => state !== undefined && !state.resources.some(isFence);
  const found = opened.map((root) => (isSplittable(root) ? root.found : undefined));
  const plan = found.some(Boolean)
    ? await planIfPossible(() => planSplit(monolithOf(loaded, found, options)))
    : undefined;

  const roots: RootOutcome[] = [];
  const secretsByComponent: ComponentSecrets[] = [];
  for (const one of opened) {
    const { state, access } = one;
    const root = { ...one, engine: engine.kind, access: { ...access, engine } };
    const secrets = state && secretsInState(state);
    const outcome = await checkRoot(root, { ...depth, rules, secrets, others: [] });
    const gaps = [...outcome.notChecked];
    if (state && secrets && isSplittable(one)) {
      const planned = plan && plannedSecrets(state, secrets, planIn(plan, access.environment));
      gaps.push(...(planned?.notChecked ?? [UNSPLIT]), ...(state.resources.some(isRemoteState) ? [LOST_MARKS] : []));
      for (const held of planned?.secretsByComponent ?? [])
        secretsByComponent.push({ ...held, component: nameIn(access.environment, held.component) });
    }
    roots.push({ ...outcome, notChecked: gaps });
  }
  return { roots, secretsByComponent, rules };
}

/** A root that cannot be split is checked all the same. */
async function planIfPossible(plan: () => Promise<SplitPlan>): Promise<SplitPlan | undefined> {
  try {
    return await plan();
  } catch (error) {
    if (error instanceof StatesplitError) return undefined;
    throw error;
  }
}
