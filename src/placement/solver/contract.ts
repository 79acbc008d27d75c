import { at } from '../../base/collections.js';
import { type Grouping, rings, stronglyConnected, successorsOf } from './digraph.js';
import type { Link, Node, Problem, Pull } from './model.js';

/** The links between groups, with parallel ones added up. */
export function mergeLinks(links: readonly Link[], groupOf: ArrayLike<number>): Link[] {
  const merged = new Map<number, { from: number; to: number; weight: number }>();
  for (const link of links) {
    const from = at(groupOf, link.from);
    const to = at(groupOf, link.to);
    if (from === to) continue;
    const key = from * groupOf.length + to;
    const known = merged.get(key);
    if (known) known.weight += link.weight;
    else merged.set(key, { from, to, weight: link.weight });
  }
  return [...merged.values()];
}

function mergePulls(pulls: readonly Pull[]): Pull[] {
  const weights = new Map<number, number>();
  for (const { part, weight } of pulls) weights.set(part, (weights.get(part) ?? 0) + weight);
  return [...weights].map(([part, weight]) => ({ part, weight }));
}

function mergeNodes(members: readonly Node[]): Node {
  if (members.length === 1) return at(members, 0);
  return {
    pin: members.find((member) => member.pin !== undefined)?.pin,
    anchors: mergePulls(members.flatMap((member) => member.anchors)),
    leanings: mergePulls(members.flatMap((member) => member.leanings)),
  };
}

/** The nodes that no acyclic solution can part: those tied, and those on a cycle of links and ties. */
export function inseparable(nodes: number, links: readonly Link[], ties: Problem['ties']): Grouping {
  return stronglyConnected(successorsOf(nodes, [...links, ...rings(ties)]));
}

/** The same problem with one node for each inseparable group, so that every link points to an earlier node. */
export function contract(problem: Problem): { contracted: Problem; groupOf: Int32Array } {
  const { groupOf, groups } = inseparable(problem.nodes.length, problem.links, problem.ties);
  const contracted: Problem = {
    parts: problem.parts,
    nodes: groups.map((group) => mergeNodes(group.map((node) => at(problem.nodes, node)))),
    links: mergeLinks(problem.links, groupOf),
    ties: [],
    repulsions: mergeLinks(problem.repulsions, groupOf),
  };
  return { contracted, groupOf };
}
