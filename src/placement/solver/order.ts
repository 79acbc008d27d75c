import { at, filled } from '../../base/collections.js';
import { mergeLinks } from './contract.js';
import { shortestCycleThrough, stronglyConnected, successorsOf } from './digraph.js';
import type { Link } from './model.js';

/** With no more parts than this, the search decides the order of all that read each other before it solves. */
export const FEW_PARTS = 9;

export function bit(part: number): bigint {
  return 1n << BigInt(part);
}

/** What is decided about the order of the parts. */
export class Order {
  /** Where each part stands in `sequence`. */
  readonly position: Int32Array;

  private constructor(
    /** One way to complete the order. */
    readonly sequence: readonly number[],
    /** For each part, the set of those known to come before it. */
    readonly earlier: readonly bigint[],
  ) {
    this.position = new Int32Array(sequence.length);
    sequence.forEach((part, index) => {
      this.position[part] = index;
    });
  }

  static total(sequence: readonly number[]): Order {
    const earlier = filled(sequence.length, () => 0n);
    let seen = 0n;
    for (const part of sequence) {
      earlier[part] = seen;
      seen |= bit(part);
    }
    return new Order(sequence, earlier);
  }

  /** The order that follows when each node with a home stays there; `undefined` if that makes a cycle. */
  static forcedBy(parts: number, homes: readonly (number | undefined)[], links: readonly Link[]): Order | undefined {
    const vertexOf = (node: number): number => homes[node] ?? parts + node;
    const arcs = links.map(({ from, to }) => ({ from: vertexOf(from), to: vertexOf(to) }));
    const successors = successorsOf(parts + homes.length, arcs);
    const { groupOf, groups } = stronglyConnected(successors);
    const sequence: number[] = [];
    const earlier = filled(parts, () => 0n);
    const reached: bigint[] = [];
    for (const [group, vertices] of groups.entries()) {
      const [first = parts, second = parts] = vertices;
      if (second < parts) return undefined;
      let below = 0n;
      for (const vertex of vertices) {
        for (const next of at(successors, vertex)) if (groupOf[next] !== group) below |= at(reached, at(groupOf, next));
      }
      reached.push(first < parts ? below | bit(first) : below);
      if (first >= parts) continue;
      sequence.push(first);
      earlier[first] = below;
    }
    return new Order(sequence, earlier);
  }

  precedes(first: number, second: number): boolean {
    return at(this.position, first) < at(this.position, second) && (at(this.earlier, second) & bit(first)) !== 0n;
  }

  /** Two parts whose order is still open, if any. */
  openPair(): [number, number] | undefined {
    const index = this.sequence.findIndex((part, i) => i > 0 && !this.precedes(at(this.sequence, i - 1), part));
    return index < 0 ? undefined : [at(this.sequence, index - 1), at(this.sequence, index)];
  }

  deciding(first: number, second: number): Order {
    const follows = this.earlier.map((_, part) => part === second || this.precedes(second, part));
    const added = at(this.earlier, first) | bit(first);
    return new Order(
      [...this.sequence.filter((part) => !follows[part]), ...this.sequence.filter((part) => follows[part])],
      this.earlier.map((set, part) => (follows[part] ? set | added : set)),
    );
  }
}

/** The links between parts. `mergeLinks` takes the length of its list for the most groups that there can be. */
function quotient(parts: number, links: readonly Link[], partOf: Int32Array): Link[] {
  const padded = new Int32Array(Math.max(parts, partOf.length));
  padded.set(partOf);
  return mergeLinks(links, padded);
}

/** The links of a short cycle among the parts, if they form one. */
export function findCycle(parts: number, links: readonly Link[], partOf: Int32Array): Link[] | undefined {
  const between = quotient(parts, links, partOf);
  const successors = successorsOf(parts, between);
  const onCycle = stronglyConnected(successors).groups.find((group) => group.length > 1);
  const cycle = onCycle
    ?.slice(0, 16)
    .map((start) => shortestCycleThrough(successors, start) ?? [])
    .reduce((best, next) => (next.length < best.length ? next : best));
  if (!cycle) return undefined;
  const following = new Map(cycle.map((part, index) => [part, at(cycle, (index + 1) % cycle.length)]));
  return between.filter(({ from, to }) => following.get(from) === to);
}

/** Two parts on a cycle of `partOf` whose order is still open, the likelier first. `cyclic` may hold without one. */
export function pairOnCycle(
  order: Order,
  links: readonly Link[],
  partOf: Int32Array,
): { cyclic: boolean; pair?: [number, number] | undefined } {
  const cycle = findCycle(order.sequence.length, links, partOf);
  const weakest = cycle
    ?.filter(({ from, to }) => !order.precedes(to, from) && !order.precedes(from, to))
    .sort((a, b) => a.weight - b.weight)[0];
  return { cyclic: cycle !== undefined, pair: weakest && [weakest.from, weakest.to] };
}
