import { at, filled, getOrCreate } from '../../base/collections.js';
import { stronglyConnected, successorsOf } from './digraph.js';
import type { Link } from './model.js';
import { bit, FEW_PARTS, Order } from './order.js';

/** Sifting is quadratic in the number of parts on a cycle. */
const MOST_SIFTED = 300;

/** Links between parts, each weighing the nodes that would have to move if it ran against the order. */
function linksBetweenParts(parts: number, links: readonly Link[], partOf: Int32Array): Link[] {
  const ends = new Map<number, { readers: Set<number>; read: Set<number> }>();
  for (const { from, to } of links) {
    if (partOf[from] === partOf[to]) continue;
    const pair = getOrCreate(ends, at(partOf, from) * parts + at(partOf, to), () => ({
      readers: new Set(),
      read: new Set(),
    }));
    pair.readers.add(from);
    pair.read.add(to);
  }
  return Array.from(ends, ([key, { readers, read }]) => ({
    from: Math.floor(key / parts),
    to: key % parts,
    weight: 4 * Math.min(readers.size, read.size) + readers.size + read.size,
  }));
}

/** Takes next the part that reads the least of what is left, for how much it is read. */
function greedyLine(group: readonly number[], touching: readonly (readonly Link[])[], known: Order): number[] {
  const waiting = new Map(group.map((part) => [part, { reading: 0, read: 0 }]));
  const count = ({ from, to, weight }: Link, sign: number): void => {
    const [reader, read] = [waiting.get(from), waiting.get(to)];
    if (!reader || !read) return;
    reader.reading += sign * weight;
    read.read += sign * weight;
  };
  for (const part of group) for (const link of at(touching, part)) if (link.from === part) count(link, 1);
  let waitingSet = group.reduce((set, part) => set | bit(part), 0n);
  return group.map(() => {
    let [next, least] = [-1, Infinity];
    for (const [part, { reading, read }] of waiting) {
      const score = reading / (read + 1);
      if (score < least && (at(known.earlier, part) & waitingSet) === 0n) [next, least] = [part, score];
    }
    for (const link of at(touching, next)) count(link, -1);
    waiting.delete(next);
    waitingSet ^= bit(next);
    return next;
  });
}

/** Moves one part at a time to where the least weight runs against the line, until none gains. */
function sift(line: number[], touching: readonly (readonly Link[])[], known: Order): void {
  for (let moved = true; moved; ) {
    moved = false;
    for (const part of [...line]) {
      const gainAfter = new Map<number, number>();
      for (const { from, to, weight } of at(touching, part)) {
        const other = from === part ? to : from;
        gainAfter.set(other, (gainAfter.get(other) ?? 0) + (from === part ? weight : -weight));
      }
      const start = line.indexOf(part);
      let best = { index: start, gain: 0 };
      for (const step of [1, -1]) {
        let gain = 0;
        for (let index = start + step; index >= 0 && index < line.length; index += step) {
          const other = at(line, index);
          if (known.precedes(part, other) || known.precedes(other, part)) break;
          gain += step * (gainAfter.get(other) ?? 0);
          if (gain > best.gain) best = { index, gain };
        }
      }
      line.splice(start, 1);
      line.splice(best.index, 0, part);
      moved ||= best.gain > 0;
    }
  }
}

/**
 * A whole order that agrees with `known`, and under which few nodes of a cyclic solution would have to move.
 * With many parts, `known` may hold only what the solution's own links imply.
 */
export function likelyOrder(known: Order, links: readonly Link[], partOf: Int32Array): Order {
  const parts = known.sequence.length;
  const between = linksBetweenParts(parts, links, partOf);
  const touching = filled(parts, (): Link[] => []);
  for (const link of between) for (const end of [link.from, link.to]) at(touching, end).push(link);
  const groups = parts <= FEW_PARTS ? [known.sequence] : stronglyConnected(successorsOf(parts, between)).groups;
  return Order.total(
    groups.flatMap((group) => {
      const line = greedyLine(group, touching, known);
      if (line.length <= MOST_SIFTED) sift(line, touching, known);
      return line;
    }),
  );
}
