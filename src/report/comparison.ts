import { sum } from '../base/collections.js';
import { listed, NAMES_IN_A_SENTENCE, shellWord } from '../base/quote.js';
import type { Comparison } from '../placement/compare.js';
import type { ReportOptions } from './render.js';
import { TerminalPage } from './terminal.js';
import { figure, percent } from './words.js';

/** The ways to cut, side by side. It names no winner: the fewest cross-edges come with the most lopsided split. */
export function renderComparison(
  comparisons: readonly Comparison[],
  { verbose = false, color = false }: ReportOptions = {},
): string {
  const cuts = comparisons.filter((comparison) => 'placement' in comparison);
  const measure = cuts.some(({ largest }) => largest.instances > 0) ? 'instances' : 'units';
  const page = new TerminalPage(color);
  page.heading('Ways to cut');
  page.table(
    [
      { title: '--by', tone: 'cyan' },
      { title: 'Components', right: true },
      { title: 'Cross-edges', right: true },
      { title: 'With a secret', right: true },
      { title: 'Largest', right: true },
      { title: 'Minimal' },
    ],
    cuts.map(({ by, components, crossEdges, secrets, largest, placement }) => {
      const total = sum(components, (component) => component[measure]);
      return [
        shellWord(by),
        figure(components.length),
        figure(crossEdges),
        figure(secrets),
        `${figure(largest[measure])} ${`(${percent(largest[measure], total)})`.padStart(6)}`,
        placement.optimal ? 'proven' : 'not proven',
      ];
    }),
  );
  page.heading(`Components in apply order, with their ${measure}`);
  page.table(
    [{ tone: 'cyan' }, {}],
    comparisons.map((comparison) => [
      shellWord(comparison.by),
      'unavailable' in comparison
        ? `Does not apply. ${comparison.unavailable}`
        : listed(
            comparison.components.map((component) => `${component.name} (${figure(component[measure])})`),
            verbose ? undefined : NAMES_IN_A_SENTENCE,
          ),
    ]),
  );
  page.blank();
  page.paragraph(
    'Fewer cross-edges mean less wiring; a smaller largest component, less blast radius. To see one in full, give it to --by in place of --compare.',
    { indent: 0, tone: 'dim' },
  );
  return page.toString();
}
