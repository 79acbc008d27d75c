import { StatesplitError } from '../../base/diagnostic.js';
import type { NotChecked } from '../../base/findings.js';
import type { Checked } from '../../check/assemble.js';
import { plannedSecrets } from '../../check/secrets/by-component.js';
import { isRemoteState, secretsInState } from '../../check/secrets/in-state.js';
import { engineFor, type LoadOptions, monolithOf, openMonolith } from '../../io/monolith.js';
import type { SplitPlan } from '../../split/plan/model.js';
import { isFence } from '../../terraform/state/fence.js';
import { planSplit } from '../plan.js';
import { type CheckDepth, checkRoot } from './check-root.js';
import { openRoot } from './open-root.js';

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
  const { options, root: loaded } = await openMonolith(given);
  const opened = await openRoot(loaded, options.state);
  const { found, state } = opened;
  const engine = engineFor(loaded, found, options);
  const root = { ...opened, engine: engine.kind, access: { ...opened.access, engine } };
  const rules = loaded.rules.check;
  const secrets = state && secretsInState(state);
  const outcome = await checkRoot(root, { ...depth, rules, secrets, others: [] });
  // What a migration has fenced is split already.
  if (!state || !secrets || state.resources.some(isFence)) return { roots: [outcome], secretsByComponent: [], rules };

  const plan = await planIfPossible(() => planSplit(monolithOf(loaded, found, options)));
  const { secretsByComponent, notChecked } = plan
    ? plannedSecrets(state, secrets, plan)
    : { secretsByComponent: [], notChecked: [UNSPLIT] };
  const gaps = [...outcome.notChecked, ...notChecked, ...(state.resources.some(isRemoteState) ? [LOST_MARKS] : [])];
  return { roots: [{ ...outcome, notChecked: gaps }], secretsByComponent, rules };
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
