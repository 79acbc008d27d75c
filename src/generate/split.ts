import { staticFindings } from '../check/static.js';
import { buildImportingRoots } from '../import/build.js';
import type { ImportingRoots } from '../import/model.js';
import type { Monolith } from '../monolith/model.js';
import { nestComponents } from '../nest/build.js';
import type { Placement } from '../placement/model.js';
import { place } from '../placement/place.js';
import { assemblePlan } from '../plan/assemble.js';
import type { SplitPlan } from '../plan/model.js';
import { buildRoots } from '../roots/build.js';
import { terragruntTransport } from '../terragrunt/transport.js';
import { withUnits } from '../terragrunt/unit.js';

export interface Split {
  readonly plan: SplitPlan;
  readonly built: ImportingRoots;
}

function build(monolith: Monolith, placement: Placement, out: string): ImportingRoots {
  const { method, wiring } = monolith.rules;
  if (method === 'moved') return nestComponents(monolith, placement, out);
  const builder = method === 'import' ? buildImportingRoots : buildRoots;
  if (wiring !== 'terragrunt') return builder(monolith, placement, out);
  return withUnits(builder(monolith, placement, out, terragruntTransport), monolith, out);
}

/** `out` is absolute. Only paths in the roots, and the notices about them, depend on it. */
export function splitAt(monolith: Monolith, placement: Placement, out: string): Split {
  const built = build(monolith, placement, out);
  const plan = assemblePlan(monolith, placement, built);
  const { state, backend, config, rules } = monolith;
  return { built, plan: { ...plan, findings: staticFindings({ state, backend, config, rules, plan }) } };
}

/** Proposes a split, or describes the given one. It supposes that OUT will lie beside the monolith. */
export async function planSplit(monolith: Monolith, placement?: Placement): Promise<SplitPlan> {
  const chosen = placement ?? (await place(monolith.estate, monolith.rules));
  return splitAt(monolith, chosen, `${monolith.directory}-split`).plan;
}
