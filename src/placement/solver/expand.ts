import { at } from '../../base/collections.js';
import { Network } from './min-cut.js';
import type { Cluster } from './refine.js';

/**
 * Of all the sets of clusters that could move to `target` without a cycle, moves the one that saves the most.
 * That choice is a least cut, so a hub and hundreds of its readers can move as one. Repulsions are not seen.
 */
export function expand(clusters: readonly Cluster[], rankOf: Int32Array, target: number): Int32Array {
  const network = new Network(clusters.length);
  const saving = clusters.map(({ gains, lowest, highest }, node) =>
    target < lowest || target > highest ? -Infinity : (gains.get(target) ?? 0) - (gains.get(at(rankOf, node)) ?? 0),
  );
  clusters.forEach(({ reads }, reader) => {
    const above = rankOf[reader] as number;
    for (const { node: read, weight } of reads) {
      const below = rankOf[read] as number;
      if (above !== below) {
        const gainer = below === target ? reader : read;
        saving[gainer] = (saving[gainer] as number) + weight;
      }
      if (above === target || below === target) continue;
      network.join(
        reader,
        read,
        target > above ? Infinity : weight,
        target < below ? Infinity : above === below ? weight : 0,
      );
    }
  });
  saving.forEach((saved, node) => {
    if (saved > 0) network.join(node, network.sink, saved, 0);
    else if (saved < 0) network.join(network.source, node, -saved, 0);
  });
  const moves = network.sinkSide();
  return rankOf.map((rank, node) => (moves(node) ? target : rank));
}
