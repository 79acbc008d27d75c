import { type Finding, SEVERITIES } from '../check/model.js';
import type { Notice, NoticeKind } from '../diagnostics/notice.js';
import type { PlanSecret, SplitPlan } from '../plan/model.js';
import { groupBy } from '../util/collections.js';
import { listed, NAMES_IN_A_SENTENCE } from './words.js';

export interface ConcernItem {
  readonly where?: string | undefined;
  readonly message: string;
  readonly remedy?: string | undefined;
}

/** Things of one kind that the operator should know before signing. */
export interface Concern {
  readonly title: string;
  readonly level: Notice['level'];
  readonly items: readonly ConcernItem[];
  /** A remedy that all the items share, said once. */
  readonly remedy?: string | undefined;
}

/** In the order in which they are shown. */
const TITLES: Readonly<Record<NoticeKind, string>> = {
  'state-mismatch': 'Code and state disagree',
  import: 'Imports',
  backend: 'Backends',
  'anchor-moved': 'Anchors that had to move',
  'output-moved': 'Outputs that outside readers must look for elsewhere',
  'depends-on-dropped': 'Dropped depends_on, kept as apply order',
  path: 'Paths',
  variable: 'Variables',
  'left-out': 'Left out of the new roots',
  placement: 'Placement',
  'module-opened': 'Modules opened',
  'module-unread': 'Modules that could not be read',
  'module-unpinned': 'Modules with no fixed version',
  'module-copied': 'Modules copied',
  'file-copied': 'Files copied',
};

/** The answer to "what should worry me?": warnings first, secrets first among them. */
export function concernsOf(plan: SplitPlan): Concern[] {
  const byKind = groupBy(plan.notices, ({ kind, level }) => `${level} ${kind}`);
  const notices = (level: Notice['level']): Concern[] =>
    Object.entries(TITLES).map(([kind, title]) => concern(title, level, byKind.get(`${level} ${kind}`) ?? []));
  const { findings = [], notChecked = [] } = plan.findings ?? {};
  const graded = groupBy(findings, ({ severity }) => SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf('high'));
  return [
    concern('Secrets that cross', 'warning', plan.method === 'moved' ? [] : plan.secrets.map(secretItem)),
    ...notices('warning'),
    concern('Serious findings of statesplit check', 'warning', (graded.get(true) ?? []).map(findingItem)),
    ...notices('info'),
    concern('Lesser findings of statesplit check', 'info', (graded.get(false) ?? []).map(findingItem)),
    concern('Not checked', 'info', notChecked),
  ].filter(({ items }) => items.length > 0);
}

/** Which states will hold secrets. Silence would leave the reader to wonder whether any were looked for. */
export function secretsVerdict(plan: SplitPlan): string {
  if (plan.method === 'moved') return 'No secret leaves the state, as there is still only one.';
  const crosses = plan.secrets.length > 0 || plan.crossEdges.some(({ secret }) => secret);
  const byHolding = groupBy(plan.findings?.secretsByComponent ?? [], ({ own, received }) => own + received > 0);
  const [holders, others] = [true, false].map((holds) =>
    listed(
      (byHolding.get(holds) ?? []).map(({ component }) => component),
      NAMES_IN_A_SENTENCE,
    ),
  );
  return [
    crosses ? '' : 'No known secret crosses between roots.',
    holders ? `Secrets will be in the state of ${holders}${others ? `, and none in ${others}` : ''}.` : '',
    !holders && others ? 'None was found in the state.' : '',
  ]
    .filter(Boolean)
    .join(' ');
}

function concern(title: string, level: Notice['level'], items: readonly ConcernItem[]): Concern {
  const remedy = items[0]?.remedy;
  const shared = items.every((item) => item.remedy === remedy);
  return {
    title,
    level,
    remedy: shared ? remedy : undefined,
    items: items.map(({ where, message, remedy: own }) => ({
      where: where && message.startsWith(`${where} `) ? undefined : where,
      message,
      remedy: shared ? undefined : own,
    })),
  };
}

function secretItem({ output, producer, readers, receivers }: PlanSecret): ConcernItem {
  const bystanders = receivers.filter((name) => !readers.includes(name));
  const unused =
    bystanders.length > 0 ? ` It is not used in ${listed(bystanders)}, but remote state hands over every output.` : '';
  return {
    message: `\`${output}\` of ${producer} is copied into the state of ${listed(receivers)}.${unused}`,
    remedy: 'Guard those states as you guard the source, or pin the readers to the root that holds the secret.',
  };
}

function findingItem({ severity, where, message, details, remedy }: Finding): ConcernItem {
  const backing = details.length > 0 ? ` ${details.join('; ').replace(/\.?$/, '.')}` : '';
  return { where, message: `${severity.toUpperCase()}: ${message}${backing}`, remedy };
}
