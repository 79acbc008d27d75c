import { StatesplitError } from '../../diagnostics/diagnostic.js';
import { planSplit } from '../../generate/split.js';
import { engineFor, type LoadOptions, monolithOf, openMonolith } from '../../load/monolith.js';
import type { SplitPlan } from '../../plan/model.js';
import type { Checked } from '../assemble.js';
import type { NotChecked } from '../model.js';
import { plannedSecrets } from '../secrets/by-component.js';
import { secretsInState } from '../secrets/in-state.js';
import { type CheckDepth, checkRoot } from './check-root.js';
import { openRoot } from './open-root.js';

const UNSPLIT: NotChecked = {
  code: 'secrets-by-component',
  message: 'Which components will hold secrets: no split can be planned.',
  remedy: '`statesplit plan` says why.',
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
  if (!state || !secrets) return { roots: [outcome], secretsByComponent: [], rules };

  const plan = await planIfPossible(() => planSplit(monolithOf(loaded, found, options)));
  const { secretsByComponent, notChecked } = plan
    ? plannedSecrets(state, secrets, plan)
    : { secretsByComponent: [], notChecked: [UNSPLIT] };
  return { roots: [{ ...outcome, notChecked: [...outcome.notChecked, ...notChecked] }], secretsByComponent, rules };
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
