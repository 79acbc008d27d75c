import { sum, unique } from '../base/collections.js';
import { counted, listed } from '../base/quote.js';
import { methods } from '../split/methods/index.js';
import type { Procedure } from '../split/methods/method.js';
import type { SplitPlan } from '../split/plan/model.js';
import { type Concern, type ConcernItem, concernsOf, secretsVerdict } from './concerns.js';
import { environmentsOf } from './environments.js';
import { pairSentence, replaySentence } from './history.js';
import { type Overview, overviewOf } from './overview.js';
import { procedureOf } from './procedure.js';
import type { ReportOptions } from './render.js';
import { TerminalPage } from './terminal.js';
import { writeDetails } from './text-details.js';
import { byValue, type CrossingValue, crossingsOf, cutVerdict, pairsOf, pairTitle, weightiest } from './ties.js';
import { cut, figure, percent, proseRuns, stepList } from './words.js';

interface Limits {
  readonly components: number;
  readonly names: number;
  /** The components that get a line of their own, on what they hold or where their state goes. */
  readonly described: number;
  readonly pairs: number;
  /** Over all pairs, and over all warnings: a report with few of them says more of each. */
  readonly values: number;
  readonly warnings: number;
}

const ALL = Number.POSITIVE_INFINITY;
/** Tried in turn until the report fits. */
const BRIEF: readonly Limits[] = [
  { components: 16, described: 16, names: 3, pairs: 6, values: 10, warnings: 4 },
  { components: 16, described: 16, names: 3, pairs: 3, values: 6, warnings: 2 },
  { components: 16, described: 0, names: 3, pairs: 3, values: 3, warnings: 2 },
  { components: 16, described: 0, names: 2, pairs: 1, values: 2, warnings: 1 },
  { components: 8, described: 0, names: 1, pairs: 0, values: 0, warnings: 0 },
];
const TWO_SCREENS = 100;
const VERBOSE: Limits = { components: ALL, described: ALL, names: ALL, pairs: ALL, values: ALL, warnings: ALL };
const BAR_WIDTH = 10;

export function renderText(plan: SplitPlan, options: ReportOptions): string {
  let report = '';
  for (const limits of options.verbose ? [VERBOSE] : BRIEF) {
    report = renderWithin(plan, limits, options);
    if (report.split('\n').length <= TWO_SCREENS) break;
  }
  return report;
}

function renderWithin(
  plan: SplitPlan,
  limits: Limits,
  { verbose, color = false, writtenTo, advice }: ReportOptions,
): string {
  const page = new TerminalPage(color);
  const overview = overviewOf(plan);
  page.heading(overview.title);
  page.paragraph(`${overview.source} No state has been changed.`, { indent: 0, tone: 'dim' });
  if (advice) {
    page.blank();
    page.paragraph(advice, { indent: 0, marker: '> ', tone: 'green' });
  }
  writeComponents(page, plan, overview, limits);
  writeHistory(page, plan, limits);
  writeTies(page, plan, limits);
  writeConcerns(page, plan, limits);
  writeProcedure(page, procedureOf(plan, writtenTo));
  if (verbose) {
    writeDetails(page, plan);
  } else if (writtenTo === undefined) {
    page.blank();
    page.paragraph(
      '--verbose adds every unit, the lesser risks and what was not checked. For a page to explore: --format html --out report.html',
      {
        indent: 0,
        tone: 'dim',
      },
    );
  }
  return page.toString();
}

function writeComponents(page: TerminalPage, plan: SplitPlan, overview: Overview, limits: Limits): void {
  const { rows, total, measure } = overview;
  const { shown, hidden } = cut(rows, limits.components);
  const sizes = (some: typeof rows): string[] => [
    figure(sum(some, ({ component }) => component.units.length)),
    measure === 'instance' ? figure(sum(some, ({ size }) => size)) : '',
  ];
  const share = (size: number): string =>
    `${percent(size, total).padStart(4)} ${'█'.repeat(Math.round((BAR_WIDTH * size) / Math.max(1, total)))}`;
  page.heading('What you get');
  page.table(
    [
      { title: '#', right: true, tone: 'dim' },
      { title: 'Component', tone: 'cyan' },
      { title: 'Units', right: true },
      { title: 'Instances', right: true },
      { tone: 'dim' },
      { title: 'Downstream', right: true },
      { title: 'After' },
    ],
    [
      ...shown.map((row) => [
        String(row.step),
        row.component.name,
        ...sizes([row]),
        share(row.size),
        figure(row.downstream),
        stepList(row.after, limits.names),
      ]),
      ...(hidden.length > 0
        ? [['', `${figure(hidden.length)} more`, ...sizes(hidden), share(sum(hidden, ({ size }) => size))]]
        : []),
      ['', 'Total', ...sizes(rows)],
    ],
  );
  page.blank();
  const isDescribed = shown.length <= limits.described + 1;
  const descriptions = shown.flatMap(({ component: { name, description } }) =>
    isDescribed && description ? [[name, description]] : [],
  );
  page.table([{ tone: 'cyan' }, {}], descriptions);
  page.blank();
  if (plan.environments) writeEnvironments(page, plan, limits);
  else if (!methods[plan.method].keepsOneState) {
    // The other locations differ from the first by their name alone, so they are the first thing to go.
    const located = limits.described === ALL || (isDescribed && descriptions.length === 0) ? shown : shown.slice(0, 1);
    const others = located.length < shown.length ? ', and so on' : '';
    page.table(
      [{ tone: 'cyan' }, {}],
      located.map(({ component, location }) => [component.name, location + others]),
    );
    page.blank();
  }
  page.paragraph(`Blast radius. ${overview.blastRadius}`);
}

function writeHistory(page: TerminalPage, plan: SplitPlan, limits: Limits): void {
  const { history } = plan.summary;
  if (!history) return;
  const pairs = history.pairs.slice(0, limits.names === ALL ? ALL : limits.pairs / 2);
  page.paragraph(
    `History. ${replaySentence(history)}${pairs.length > 0 ? ' Changed together, but in different roots:' : ''}`,
  );
  for (const pair of pairs) page.paragraph(pairSentence(pair, plan), { marker: '- ', markerTone: 'dim' });
}

function writeEnvironments(page: TerminalPage, plan: SplitPlan, limits: Limits): void {
  for (const { name, today, roots } of environmentsOf(plan)) {
    page.paragraph(today, { marker: `${name}: `, markerTone: 'cyan' });
    const located = limits.described === ALL ? roots : roots.slice(0, 1);
    const others = located.length < roots.length ? ', and so on' : '';
    page.table(
      [{ tone: 'dim' }, {}],
      located.map((root) => [root.name, root.location + others]),
      4,
    );
  }
  page.blank();
}

function writeTies(page: TerminalPage, plan: SplitPlan, limits: Limits): void {
  page.heading('What ties them');
  for (const sentence of cutVerdict(plan)) page.paragraph(sentence);
  const pairs = pairsOf(plan);
  const shown = weightiest(pairs, cut(pairs, limits.pairs).shown.length);
  const crossings = crossingsOf(plan);
  if (pairs.length > 0) page.blank();
  for (const pair of shown) {
    const values = byValue(crossings(pair));
    const some = values.slice(0, Math.max(1, Math.floor(limits.values / shown.length)));
    const sample = some.length < values.length ? ` (${some.length} of ${figure(values.length)} values shown)` : '';
    page.paragraph(pairTitle(pair) + sample, { tone: 'cyan' });
    (limits.values === ALL ? writeEveryReader : writeFirstReaders)(page, some);
  }
  if (shown.length < pairs.length) {
    const edges = plan.crossEdges.length - sum(shown, (pair) => pair.edges.length);
    page.paragraph(`${counted(pairs.length - shown.length, 'more pair')}: ${counted(edges, 'cross-edge')}`, {
      tone: 'cyan',
    });
  }
}

function writeFirstReaders(page: TerminalPage, values: readonly CrossingValue[]): void {
  const rows = values.map(({ value, crossings, note }) => {
    const [first = '', ...others] = unique(crossings.map(({ where, from }) => where || from));
    return [value, others.length > 0 ? `${first} +${figure(others.length)}` : first, note];
  });
  page.table([{ firm: true }, { tone: 'dim' }, { tone: 'yellow' }], rows, 4);
}

function writeEveryReader(page: TerminalPage, values: readonly CrossingValue[]): void {
  for (const { value, crossings, note } of values) {
    page.table([{}, { tone: 'yellow' }], [[value, note]], 4);
    for (const { from, where } of crossings) {
      page.paragraph(where ? `${from} at ${where}` : from, { indent: 6, marker: 'by ', tone: 'dim' });
    }
  }
}

function writeConcerns(page: TerminalPage, plan: SplitPlan, limits: Limits): void {
  page.heading('What should worry you');
  const concerns = concernsOf(plan);
  const warnings = concerns.filter(({ level }) => level === 'warning').length;
  for (const concern of concerns) {
    if (limits.warnings === ALL) writeConcern(page, concern, ALL);
    else if (concern.level === 'warning')
      writeConcern(page, concern, Math.max(1, Math.floor(limits.warnings / warnings)));
    else if (!concern.minor) page.paragraph(inBrief(concern, limits.names), { marker: '- ', markerTone: 'dim' });
  }
  const verdict = secretsVerdict(plan);
  if (verdict) page.paragraph(verdict, { marker: '- ', markerTone: 'dim' });
}

/** The address or file that a note is about. */
function subjectOf({ where, message }: ConcernItem): string | undefined {
  return proseRuns(message).find(({ code, text }) => code && /[\w*][./]\w/.test(text))?.text ?? where;
}

/** Notes of one kind in a line or two, which name what they are about. */
function inBrief({ title, items }: Concern, names: number): string {
  const subjects = unique(items.flatMap((item) => subjectOf(item) ?? []));
  return `${title}: ${subjects.length > 0 ? `${listed(subjects, names)}.` : items[0]?.message}`;
}

function writeConcern(page: TerminalPage, { title, level, items, remedy }: Concern, limit: number): void {
  const shown = items.slice(0, limit);
  const sample = shown.length < items.length ? ` (${shown.length} shown)` : '';
  const style =
    level === 'warning' ? ({ marker: '! ', tone: 'yellow' } as const) : ({ marker: '- ', markerTone: 'dim' } as const);
  page.paragraph(`${title}: ${figure(items.length)}${sample}`, style);
  for (const item of shown) {
    page.paragraph(item.where ? `${item.where}: ${item.message}` : item.message, { indent: 4 });
    if (item.remedy) page.paragraph(item.remedy, { indent: 6, tone: 'dim' });
  }
  if (remedy) page.paragraph(remedy, { indent: 6, tone: 'dim' });
}

function writeProcedure(page: TerminalPage, { steps, time, rollback, afterwards }: Procedure): void {
  page.heading('What will happen');
  steps.forEach(({ command, effect }, index) => {
    const marker = `${index + 1}. `;
    if (command) page.verbatim(marker + command, { tone: 'cyan' });
    page.paragraph(effect, command ? { indent: 5 } : { marker });
  });
  page.blank();
  page.table(
    [{ tone: 'dim' }, {}],
    [
      ['Time', time],
      ['Rollback', rollback],
      ['After', afterwards],
    ],
  );
}
