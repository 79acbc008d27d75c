import type { Comparison } from '../placement/compare.js';

/** `plan --compare --format json`. */
export function renderComparisonJson(comparisons: readonly Comparison[]): string {
  const strategies = comparisons.map((comparison) => {
    if ('unavailable' in comparison) return comparison;
    const { by, components, crossEdges, secrets, largest, placement } = comparison;
    return { by, components, crossEdges, secrets, largest: largest.name, optimal: placement.optimal };
  });
  return `${JSON.stringify({ formatVersion: 1, strategies }, null, 2)}\n`;
}
