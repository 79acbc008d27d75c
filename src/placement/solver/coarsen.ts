import { at, sum } from '../../base/collections.js';
import { shuffled } from './random.js';
import type { Cluster, Neighbour } from './refine.js';

export interface Level {
  readonly clusters: readonly Cluster[];
  /** For each cluster of the finer level, the one here that holds it. */
  readonly holderOf: Int32Array;
}

function merge(members: readonly Cluster[], self: number, holderOf: Int32Array): Cluster {
  const outside = (side: 'reads' | 'readers' | 'repelled'): Neighbour[] => {
    const weights = new Map<number, number>();
    for (const member of members) {
      for (const { node, weight } of member[side]) {
        const holder = at(holderOf, node);
        if (holder !== self) weights.set(holder, (weights.get(holder) ?? 0) + weight);
      }
    }
    return Array.from(weights, ([node, weight]) => ({ node, weight }));
  };
  const gains = new Map<number, number>();
  for (const member of members) for (const [rank, gain] of member.gains) gains.set(rank, (gains.get(rank) ?? 0) + gain);
  return {
    size: sum(members, (member) => member.size),
    lowest: members.reduce((rank, member) => Math.max(rank, member.lowest), 0),
    highest: members.reduce((rank, member) => Math.min(rank, member.highest), Infinity),
    gains,
    reads: outside('reads'),
    readers: outside('readers'),
    repelled: outside('repelled'),
  };
}

/**
 * Joins each cluster to the neighbour of its own part that it is most closely linked with. A link to a hub
 * counts for little, so that a service gathers its own pieces before it joins the network.
 */
export function coarsen(
  clusters: readonly Cluster[],
  rankOf: Int32Array,
  largest: number,
  random: () => number,
): Level {
  const holderOf = new Int32Array(clusters.length).fill(-1);
  const members: Cluster[][] = [];
  const sizes: number[] = [];
  const join = (node: number, holder: number): void => {
    holderOf[node] = holder;
    members[holder] ??= [];
    at(members, holder).push(at(clusters, node));
    sizes[holder] = (sizes[holder] ?? 0) + at(clusters, node).size;
  };
  for (const start of shuffled(clusters.length, random)) {
    if (holderOf[start] !== -1) continue;
    const { reads, readers, size } = at(clusters, start);
    let [partner, closest] = [-1, 0];
    for (const { node, weight } of [...reads, ...readers]) {
      const other = at(clusters, node);
      const holder = at(holderOf, node);
      if (rankOf[node] !== rankOf[start] || size + (sizes[holder] ?? other.size) > largest) continue;
      const closeness =
        (weight * weight) / ((other.reads.length + other.readers.length) * (1 + (sizes[holder] ?? other.size)));
      if (closeness > closest) [partner, closest] = [node, closeness];
    }
    if (partner !== -1 && holderOf[partner] === -1) join(partner, members.length);
    join(start, holderOf[partner] ?? members.length);
  }
  return { clusters: members.map((group, holder) => merge(group, holder, holderOf)), holderOf };
}
