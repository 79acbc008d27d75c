import { staticFindings } from '../check/static.js';
import type { Monolith } from '../estate/monolith.js';
import type { Placement } from '../placement/model.js';
import { place } from '../placement/place.js';
import type { ImportingRoots } from '../split/methods/import/model.js';
import { assemblePlan } from '../split/plan/assemble.js';
import type { SplitPlan } from '../split/plan/model.js';
import { buildRoots } from '../split/roots/build.js';

export interface Split {
  readonly plan: SplitPlan;
  readonly built: ImportingRoots;
}

/** The other methods load on demand. */
async function build(monolith: Monolith, placement: Placement, out: string): Promise<ImportingRoots> {
  const { method, wiring } = monolith.rules;
  if (method === 'moved')
    return (await import('../split/methods/moved/build.js')).nestComponents(monolith, placement, out);
  const builder =
    method === 'import' ? (await import('../split/methods/import/build.js')).buildImportingRoots : buildRoots;
  if (wiring !== 'terragrunt') return builder(monolith, placement, out);
  const { terragruntTransport } = await import('../split/wirings/terragrunt/transport.js');
  const { withUnits } = await import('../split/wirings/terragrunt/unit.js');
  return withUnits(builder(monolith, placement, out, terragruntTransport), monolith, out);
}

/** `out` is absolute. Only paths in the roots, and the notices about them, depend on it. */
export async function splitAt(monolith: Monolith, placement: Placement, out: string): Promise<Split> {
  const built = await build(monolith, placement, out);
  const plan = assemblePlan(monolith, placement, built);
  const { state, backend, config, rules } = monolith;
  return { built, plan: { ...plan, findings: staticFindings({ state, backend, config, rules, plan }) } };
}

/** Proposes a split, or describes the given one. It supposes that OUT will lie beside the monolith. */
export async function planSplit(monolith: Monolith, placement?: Placement): Promise<SplitPlan> {
  const chosen = placement ?? (await place(monolith.estate, monolith.rules));
  return (await splitAt(monolith, chosen, `${monolith.directory}-split`)).plan;
}
