import { at, filled, sum, unique } from '../../base/collections.js';
import { type Graph, Partition, shrink } from './partition.js';
import { seededRandom, shuffled } from './random.js';

/** Small graphs get several starts, and the best is kept. */
const MOST_TRIES = 8;
const NODES_TO_TRY = 1200;
const MOST_ROUNDS = 3;
const MOST_PASSES = 8;
/** Less than this is rounding, and no gain. */
const LEAST_GAIN = 1e-9;

export function singletons({ nodes }: Graph): number[] {
  return filled(nodes.length, (node) => node);
}

/** Moves one node at a time to the part where it gains most. With `within`, nodes of two of its parts never join. */
function moveNodes(partition: Partition, random: () => number, within?: readonly number[]): void {
  const order = shuffled(partition.partOf.length, random);
  for (let pass = 0, moved = true; moved && pass < MOST_PASSES; pass++) {
    moved = false;
    for (const node of order) {
      const better = partition.options(node, within).filter(({ gain }) => gain > LEAST_GAIN);
      if (better.sort((a, b) => b.gain - a.gain).some(({ part }) => partition.tryMove(node, part))) moved = true;
    }
  }
}

/** Moves nodes, then groups of nodes that hang together inside a part, then groups of those, as Leiden's method does. */
function moveGroups(
  graph: Graph,
  start: readonly number[],
  sizePrice: number,
  random: () => number,
  mayAddParts = true,
): number[] {
  const partition = new Partition(graph, start, sizePrice, mayAddParts);
  moveNodes(partition, random);
  const groups = new Partition(graph, singletons(graph), sizePrice);
  moveNodes(groups, random, partition.partOf);
  const { shrunk, holderOf } = shrink(graph, groups.partOf);
  if (shrunk.nodes.length === graph.nodes.length) return partition.partOf;
  const parts = singletons(shrunk);
  for (const [node, holder] of holderOf.entries()) parts[holder] = at(partition.partOf, node);
  const moved = moveGroups(shrunk, parts, sizePrice, random, mayAddParts);
  return holderOf.map((holder) => at(moved, holder));
}

/** The affinities between parts, plus `sizePrice` times each part's members times its size. */
export function communityCost({ nodes }: Graph, partOf: readonly unknown[], sizePrice: number): number {
  const totals = new Map(unique(partOf).map((part) => [part, { members: 0, size: 0 }]));
  let parted = 0;
  nodes.forEach(({ members, size, near, affinities }, node) => {
    const total = totals.get(partOf[node]) as { members: number; size: number };
    total.members += members;
    total.size += size;
    for (let index = 0; index < near.length; index++) {
      if (partOf[at(near, index)] !== partOf[node]) parted += at(affinities, index) / 2;
    }
  });
  return parted + sizePrice * sum(totals.values(), ({ members, size }) => members * size);
}

/** The acyclic partition of the least `communityCost` found, in any number of parts. Nothing is proven of it. */
export function findCommunities(graph: Graph, sizePrice: number, mostTries: number = MOST_TRIES): number[] {
  const random = seededRandom(1);
  const tries = Math.max(1, Math.min(mostTries, Math.round(NODES_TO_TRY / graph.nodes.length)));
  const found = filled(tries, () => {
    let best = { partOf: singletons(graph), cost: Infinity };
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const partOf = moveGroups(graph, best.partOf, sizePrice, random);
      const cost = communityCost(graph, partOf, sizePrice);
      if (cost > best.cost - LEAST_GAIN) break;
      best = { partOf, cost };
    }
    return best;
  });
  return found.reduce((best, next) => (next.cost < best.cost ? next : best)).partOf;
}

/** Improves a partition, and adds no part. */
export function refineParts(graph: Graph, start: readonly number[], sizePrice: number): number[] {
  return moveGroups(graph, start, sizePrice, seededRandom(1), false);
}

/**
 * Joins parts until there are at most `most` and none has less substance than `least`, as far as the constraints allow.
 * The smallest goes first, to the part that draws it hardest for that part's own size.
 */
export function joinSmallParts(graph: Graph, start: readonly number[], most: number, least: number): number[] {
  let { shrunk, holderOf: partOf } = shrink(graph, start);
  for (;;) {
    const { nodes } = shrunk;
    const partition = new Partition(shrunk, singletons(shrunk), 0);
    const weight = (node: number): number => at(nodes, node).substance;
    const bySize = singletons(shrunk).sort((a, b) => weight(a) - weight(b));
    const changed = new Set<number>();
    let count = nodes.length;
    for (const node of bySize) {
      // A part that has grown waits for the next round, when its size is known.
      if (changed.has(node)) break;
      if (count <= most && weight(node) >= least) break;
      const drawn = partition.options(node).filter(({ gain }) => gain > 0);
      const pull = ({ part, gain }: { part: number; gain: number }): number => gain / Math.sqrt(weight(part));
      const others = bySize.filter((other) => other !== node && partition.partOf[other] === other);
      const target = [...drawn.sort((a, b) => pull(b) - pull(a)).map(({ part }) => part), ...others].find((part) =>
        partition.tryMove(node, part),
      );
      if (target === undefined) continue;
      changed.add(target);
      count--;
    }
    if (changed.size === 0) return partOf;
    const next = shrink(shrunk, partition.partOf);
    [shrunk, partOf] = [next.shrunk, partOf.map((part) => at(next.holderOf, part))];
  }
}
