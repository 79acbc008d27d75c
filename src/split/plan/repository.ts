import { groupBy } from '../../base/collections.js';
import type { Notice } from '../../base/notice.js';
import { listed, NAMES_IN_A_SENTENCE } from '../../base/quote.js';
import { isProse } from '../../estate/repository/mentions.js';
import type { PlanRepository, SplitPlan } from './model.js';

function readerNotice({ root, where, outputs }: PlanRepository['readers'][number]): Notice {
  const what = outputs.length > 0 ? `${listed(outputs, NAMES_IN_A_SENTENCE)} from` : 'the state of';
  return {
    kind: 'outside-reader',
    level: 'warning',
    where,
    message: `${root} reads ${what} the monolith. After the migration it would go on seeing the last values, with no error.`,
    remedy: 'Run `statesplit finish` after the migration, which points it at the new roots.',
  };
}

function mentionNotices({ mentions }: PlanRepository): Notice[] {
  const byKind = groupBy(
    mentions.map(({ where }) => where),
    (where) => isProse(where.replace(/:\d+$/, '')),
  );
  return Array.from(byKind, ([inProse, places]) => ({
    kind: 'names-monolith',
    level: inProse ? 'info' : 'warning',
    message: `The monolith's folder is named in ${listed(places)}.`,
    remedy: inProse
      ? undefined
      : '`statesplit finish` updates atlantis.yaml and CODEOWNERS. Change the others with it.',
  }));
}

/** The plan, with what the rest of the repository has to do with the monolith. Readers of a state that stays are safe. */
export function withRepository(
  plan: SplitPlan,
  repository: PlanRepository | undefined,
  keepsOneState: boolean,
): SplitPlan {
  if (!repository) return plan;
  const readers = keepsOneState ? [] : repository.readers.map(readerNotice);
  return { ...plan, repository, notices: [...plan.notices, ...readers, ...mentionNotices(repository)] };
}
