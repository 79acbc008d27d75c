import type { Comparison } from '../placement/compare.js';
import { renderJson } from './json.js';

/** `plan --compare --format json`. */
export function renderComparisonJson(comparisons: readonly Comparison[]): string {
  const strategies = comparisons.map((comparison) => {
    if ('unavailable' in comparison) return comparison;
    const { by, components, crossEdges, secrets, largest, placement } = comparison;
    return { by, components, crossEdges, secrets, largest: largest.name, optimal: placement.optimal };
  });
  return renderJson({ formatVersion: 1, strategies });
}
