import type { Change } from '../estate/history/model.js';
import type { Monolith } from '../estate/monolith.js';
import { compareStrategies } from '../placement/compare.js';
import type { ComparisonRow } from '../report/comparison.js';
import { splitOf } from './plan.js';

/** Every way to cut, with the wires that each needs. Only code can tell those. */
export async function compareWays(monolith: Monolith, changes: readonly Change[]): Promise<ComparisonRow[]> {
  const comparisons = await compareStrategies(monolith.estate, monolith.rules, changes);
  return comparisons.map((way) =>
    'placement' in way ? { ...way, wires: splitOf(monolith, way.placement).code?.wires.length } : way,
  );
}
