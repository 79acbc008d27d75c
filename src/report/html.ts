import { createHash } from 'node:crypto';
import Handlebars from 'handlebars';
import { sum } from '../base/collections.js';
import { counted } from '../base/quote.js';
import { readTemplate, renderTemplate } from '../base/templates.js';
import { methods } from '../split/methods/index.js';
import type { SplitPlan } from '../split/plan/model.js';
import { type Concern, concernsOf, secretsVerdict } from './concerns.js';
import { drawingOf, handleOf } from './html-picture.js';
import { type Overview, overviewOf } from './overview.js';
import { oneLine } from './printable.js';
import { moveCommands, procedureOf } from './procedure.js';
import { crossingsOf, cutVerdict, type Pair, pairsOf, pairTitle, weightiest } from './ties.js';
import { figure, percent, proseRuns, stepList } from './words.js';

const PAIRS_LISTED = 40;
const STEPS_LISTED = 5;
const ITEMS_IN_THE_OPEN = 8;
/** In the order of the cascade. */
const STYLES = ['theme', 'elements', 'layout', 'picture', 'panel', 'tables', 'lists', 'media'];

const HELPERS = {
  figure: (amount: number): string => figure(amount),
  plain: (text: string): string => oneLine(text),
  prose: (text: string): Handlebars.SafeString =>
    new Handlebars.SafeString(
      proseRuns(oneLine(text))
        .map((run) => {
          const escaped = Handlebars.escapeExpression(run.text);
          return run.code ? `<code>${escaped}</code>` : escaped;
        })
        .join(''),
    ),
};

/** One file that needs no network. The summary is plain HTML; the script draws the long lists a page at a time. */
export async function renderHtml(plan: SplitPlan): Promise<string> {
  const overview = overviewOf(plan);
  const pairs = pairsOf(plan);
  const concerns = concernsOf(plan);
  const listedPairs = weightiest(pairs, PAIRS_LISTED);
  const style = STYLES.map((name) => inlined(`report/styles/${name}.css`)).join('\n');
  const script = inlined('report/page.js');
  const view = {
    policy: `default-src 'none'; style-src '${hashOf(style)}'; script-src '${hashOf(script)}'; img-src data:; base-uri 'none'; form-action 'none'`,
    style,
    script,
    data: scriptData(pageData(plan, overview, pairs)),
    plan,
    overview,
    hasInstances: overview.measure === 'instance',
    tiles: tilesOf(plan, overview, concerns),
    drawing: await drawingOf(plan, overview),
    rows: componentRows(overview),
    totalUnits: sum(plan.components, ({ units }) => units.length),
    oneLock: methods[plan.method].keepsOneState,
    verdict: cutVerdict(plan),
    pairs: listedPairs.map((pair) => ({ ...pair, title: pairTitle(pair) })),
    morePairs: pairs.length > listedPairs.length ? counted(pairs.length - listedPairs.length, 'more pair') : undefined,
    secretsVerdict: secretsVerdict(plan),
    concerns: concerns.map((concern) => ({
      ...concern,
      open: concern.level === 'warning' && concern.items.length <= ITEMS_IN_THE_OPEN,
    })),
    procedure: procedureOf(plan),
  };
  return renderTemplate('report/page.html', view, HELPERS);
}

function tilesOf(
  plan: SplitPlan,
  { total, largestLock, measure, rows }: Overview,
  concerns: readonly Concern[],
): object[] {
  const { crossEdges, edges, optimal, byType } = plan.summary;
  const warnings = sum(concerns, ({ level, items }) => (level === 'warning' ? items.length : 0));
  const secrets = methods[plan.method].keepsOneState ? 0 : plan.secrets.length;
  return [
    {
      target: 'components',
      title: 'Under one lock',
      value: `${figure(total)} → ${figure(largestLock)}`,
      note: `${measure}s, ${methods[plan.method].keepsOneState ? 'still in one state' : `in the largest of ${counted(rows.length, 'root')}`}`,
    },
    {
      target: 'ties',
      title: 'Cross-edges',
      value: `${figure(crossEdges)} of ${figure(edges)}`,
      note: `${optimal ? 'proven' : 'not proven'} minimal; by type ${figure(byType.crossEdges)}${byType.cycles.length > 0 ? ', cyclic' : ''}`,
    },
    {
      target: 'concerns',
      title: 'Warnings',
      value: figure(warnings),
      note: secrets > 0 ? `${counted(secrets, 'secret crosses', 'secrets cross')}` : 'no known secret crosses',
      warns: warnings > 0,
    },
    {
      target: 'procedure',
      title: 'Method',
      value: plan.method,
      note: methods[plan.method].caption(plan),
    },
  ];
}

function componentRows({ rows, total }: Overview): object[] {
  const share = (size: number): string => `${((100 * size) / Math.max(1, total)).toFixed(2)}%`;
  let before = 0;
  return rows.map((row) => {
    const start = share(before);
    before += row.size;
    return {
      ...row,
      ...handleOf(row),
      start,
      width: share(row.size),
      share: percent(row.size, total),
      after: stepList(row.after, STEPS_LISTED),
    };
  });
}

function pageData(plan: SplitPlan, { rows }: Overview, pairs: readonly Pair[]): object {
  const crossings = crossingsOf(plan);
  return {
    hasState: plan.monolith.state !== undefined,
    components: rows.map((row) => ({
      ...handleOf(row),
      location: row.location,
      dependsOn: row.component.dependsOn,
      files: row.component.files,
      commands: moveCommands(plan, row.component),
    })),
    units: plan.units,
    crossings: pairs.flatMap((pair) =>
      crossings(pair).map((crossing) => ({ ...crossing, reader: pair.reader, producer: pair.producer })),
    ),
    rewrites: plan.rewrites,
  };
}

/** With no `<` left, no name can end the script element that holds the data. */
function scriptData(data: object): string {
  const json = JSON.stringify(data, (_, value: unknown) => (typeof value === 'string' ? oneLine(value) : value));
  return json.replaceAll('<', '\\u003c');
}

/** Browsers hash an element's text after turning CRLF into LF. */
function inlined(name: string): string {
  return readTemplate(name).replaceAll('\r\n', '\n');
}

function hashOf(text: string): string {
  return `sha256-${createHash('sha256').update(text).digest('base64')}`;
}
