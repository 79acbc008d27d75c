import { at, filled } from '../../base/collections.js';
import type { Successors } from './digraph.js';
import type { Node } from './model.js';
import { bit, type Order } from './order.js';

export const UNDECIDED = -1;

/** Where a node is pinned, or else anchored if its anchors agree. */
export function homeOf({ pin, anchors }: Node): number | undefined {
  return pin ?? (anchors.length === 1 ? anchors[0]?.part : undefined);
}

function possibleHomes({ pin, anchors }: Node): number[] {
  return pin === undefined ? anchors.map((anchor) => anchor.part) : [pin];
}

/** For each node, the parts that nothing which reads it may be in, if every anchor stays. */
function barredToReaders(nodes: readonly Node[], reads: Successors, order: Order): bigint[] {
  const barred: bigint[] = [];
  nodes.forEach((node, index) => {
    let parts = 0n;
    for (const read of at(reads, index)) parts |= at(barred, read);
    for (const home of possibleHomes(node)) parts |= at(order.earlier, home);
    barred.push(parts);
  });
  return barred;
}

/**
 * The part of each node that is certain under `order`. Two homes clash when one node reads the other, however
 * indirectly, against the order. Whatever set of anchors has no clash can stay, so an anchor with no clash at all
 * stays in every best solution.
 */
export function settleAnchors(nodes: readonly Node[], reads: Successors, order: Order): Int32Array {
  const barred = barredToReaders(nodes, reads, order);
  const partOf = new Int32Array(nodes.length).fill(UNDECIDED);
  const readerHomes = filled(nodes.length, () => 0n);
  for (let node = nodes.length - 1; node >= 0; node--) {
    let above = at(readerHomes, node);
    const home = homeOf(at(nodes, node));
    if (home !== undefined) {
      const clashes = (at(barred, node) & bit(home)) !== 0n || (above & at(order.earlier, home)) !== 0n;
      if (!clashes || at(nodes, node).pin !== undefined) partOf[node] = home;
    }
    for (const part of possibleHomes(at(nodes, node))) above |= bit(part);
    for (const read of at(reads, node)) readerHomes[read] = at(readerHomes, read) | above;
  }
  return partOf;
}

/** A lower bound on the weight of the anchors that must leave. It pairs clashing homes off: one of each must. */
export function anchorsLeaving(nodes: readonly Node[], reads: Successors, order: Order): number {
  const barred = barredToReaders(nodes, reads, order);
  const spare = nodes.map((node) => (node.pin === undefined ? (node.anchors[0]?.weight ?? 0) : Infinity));
  const passed = new Uint8Array(nodes.length);
  let leaving = 0;
  nodes.forEach((reader, start) => {
    const home = homeOf(reader);
    if (home === undefined) return;
    const homeBit = bit(home);
    const pending = [...at(reads, start)];
    for (let node = pending.pop(); node !== undefined && at(spare, start) > 0; node = pending.pop()) {
      if ((at(barred, node) & homeBit) === 0n) continue;
      const other = homeOf(at(nodes, node));
      if (other !== undefined && order.precedes(home, other)) {
        const weight = Math.min(at(spare, start), at(spare, node));
        leaving += weight;
        for (const end of [start, node]) if (spare[end] !== Infinity) spare[end] = at(spare, end) - weight;
      }
      if (passed[node] || spare[start] === 0) continue;
      passed[node] = 1;
      for (const read of at(reads, node)) pending.push(read);
    }
  });
  return leaving;
}
