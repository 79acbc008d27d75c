import type { Comparison } from '../placement/compare.js';
import { someOf } from '../placement/graph.js';
import { TerminalPage } from '../report/terminal.js';
import { figure, percent } from '../report/words.js';
import { sum } from '../util/collections.js';

function asText(comparisons: readonly Comparison[], color: boolean): string {
  const page = new TerminalPage(color);
  const cuts = comparisons.flatMap((comparison) => ('unavailable' in comparison ? [] : comparison));
  const measure = cuts.some(({ largest }) => largest.instances > 0) ? 'instances' : 'units';
  page.heading('Ways to cut');
  page.table(
    [
      { title: '--by', tone: 'bold' },
      { title: 'components', right: true },
      { title: 'cross-edges', right: true },
      { title: 'secrets crossing', right: true },
      { title: `largest, in ${measure}` },
    ],
    cuts.map(({ by, components, crossEdges, secrets, largest }) => [
      by,
      figure(components.length),
      figure(crossEdges),
      figure(secrets),
      `${largest.name}: ${figure(largest[measure])} (${percent(
        largest[measure],
        sum(components, (component) => component[measure]),
      )})`,
    ]),
  );
  page.heading('Their components, in apply order');
  page.table(
    [{ tone: 'bold' }, {}],
    comparisons.map((comparison) => [
      comparison.by,
      'unavailable' in comparison
        ? `Does not apply. ${comparison.unavailable}`
        : someOf(
            comparison.components.map((component) => `${component.name} (${figure(component[measure])})`),
            10,
          ),
    ]),
  );
  page.blank();
  page.paragraph('For the full report on one of them, replace --compare with its --by.', { indent: 0, tone: 'dim' });
  return page.toString();
}

/** What `plan --compare` prints. */
export function renderComparison(
  comparisons: readonly Comparison[],
  format: 'text' | 'json',
  color: boolean = false,
): string {
  if (format === 'text') return asText(comparisons, color);
  const strategies = comparisons.map((comparison) => {
    if ('unavailable' in comparison) return comparison;
    const { by, components, crossEdges, secrets, largest, placement } = comparison;
    return { by, components, crossEdges, secrets, largest: largest.name, optimal: placement.optimal };
  });
  return `${JSON.stringify({ formatVersion: 1, strategies }, null, 2)}\n`;
}
