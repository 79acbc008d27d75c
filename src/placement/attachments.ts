import type { Catalog } from '../catalog/catalog.js';
import { globMatcher } from '../catalog/glob.js';
import { at } from '../partition/digraph.js';
import { getOrCreate } from '../util/collections.js';
import { type Arc, type NumberedGraph, typeOf } from './graph.js';

/** Whether a reference flows into the argument named for `type`: `security_group_id`, not `source_security_group_id`. */
function namesParent({ edge }: Arc, type: string): boolean {
  return edge.readings.some(
    ({ argument }) => argument !== '' && type.endsWith(`_${argument.replace(/_(id|arn|name|url)$/, '')}`),
  );
}

/** Tests for the types that may be the parent of a type, the likeliest first. */
function parentTests(type: string, catalog: Catalog): ((parent: string) => boolean)[] {
  const { role, parents, guessed } = catalog(type);
  if (parents) return parents.map((pattern) => globMatcher(pattern));
  // Providers name an attachment after its parent: aws_glacier_vault_lock, google_pubsub_topic_iam_member.
  const namedAfter = (parent: string): boolean =>
    type.startsWith(`${parent}_`) && catalog(parent).role !== 'foundation';
  if (role === 'attachment') return [namedAfter, (): boolean => true];
  return role === 'foundation' || (role === 'anchor' && !guessed) ? [] : [namedAfter];
}

/**
 * For each attachment, the unit that it is a part of. One that could belong to several has none,
 * and goes where the cut is least.
 */
export function findParents(graph: NumberedGraph, catalog: Catalog): (number | undefined)[] {
  const testsOf = new Map<string, ((parent: string) => boolean)[]>();
  return graph.units.map((unit, index) => {
    const type = typeOf(unit);
    if (type === undefined) return undefined;
    for (const fits of getOrCreate(testsOf, type, () => parentTests(type, catalog))) {
      const candidates: { arc: Arc; type: string; inModule: boolean }[] = [];
      for (const arc of at(graph.reads, index)) {
        const { types, kind } = at(graph.units, arc.to);
        if (arc.edge.orderOnly) continue;
        for (const held of types.keys())
          if (fits(held)) candidates.push({ arc, type: held, inModule: kind === 'module' });
      }
      if (candidates.length === 0) continue;
      const score = (candidate: (typeof candidates)[number]): number =>
        (namesParent(candidate.arc, candidate.type) ? 2000 : 0) +
        (candidate.inModule ? 0 : 1000) +
        candidate.type.length;
      const best = candidates.reduce((most, candidate) => Math.max(most, score(candidate)), 0);
      const winners = new Set(candidates.filter((candidate) => score(candidate) === best).map(({ arc }) => arc.to));
      return winners.size === 1 ? [...winners][0] : undefined;
    }
    return undefined;
  });
}
