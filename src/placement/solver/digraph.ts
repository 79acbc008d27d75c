import { at, filled } from '../../base/collections.js';

/** For each node, the nodes it points to. */
export type Successors = readonly (readonly number[])[];

export function successorsOf(nodes: number, arcs: Iterable<{ from: number; to: number }>): number[][] {
  const successors = filled(nodes, (): number[] => []);
  for (const { from, to } of arcs) at(successors, from).push(to);
  return successors;
}

export interface Grouping {
  readonly groupOf: Int32Array;
  /** Each group's nodes, in rising order. */
  readonly groups: readonly (readonly number[])[];
}

function grouping(groupOf: Int32Array, count: number): Grouping {
  const groups = filled(count, (): number[] => []);
  for (let node = 0; node < groupOf.length; node++) at(groups, at(groupOf, node)).push(node);
  return { groupOf, groups };
}

/** Tarjan's algorithm without recursion. Every arc points to the same or an earlier group. */
export function stronglyConnected(successors: Successors): Grouping {
  const size = successors.length;
  const groupOf = new Int32Array(size).fill(-1);
  const entered = new Int32Array(size);
  const lowest = new Int32Array(size);
  const cursor = new Int32Array(size);
  const open: number[] = [];
  let clock = 0;
  let count = 0;
  for (let root = 0; root < size; root++) {
    if (entered[root]) continue;
    const path = [root];
    while (path.length > 0) {
      const node = at(path, path.length - 1);
      if (!entered[node]) {
        entered[node] = lowest[node] = ++clock;
        open.push(node);
      }
      const next = at(successors, node)[at(cursor, node)];
      if (next === undefined) {
        path.pop();
        if (lowest[node] !== entered[node]) continue;
        while (groupOf[node] === -1) groupOf[open.pop() as number] = count;
        count++;
      } else if (entered[next]) {
        if (groupOf[next] === -1) lowest[node] = Math.min(at(lowest, node), at(lowest, next));
        cursor[node] = at(cursor, node) + 1;
      } else path.push(next);
    }
  }
  return grouping(groupOf, count);
}

/** The groups that hang together when direction is ignored, in the order of their first nodes. */
export function connected(nodes: number, arcs: Iterable<{ from: number; to: number }>): Grouping {
  const parent = Int32Array.from({ length: nodes }, (_, node) => node);
  const rootOf = (start: number): number => {
    let node = start;
    while (parent[node] !== node) node = parent[node] = at(parent, at(parent, node));
    return node;
  };
  for (const { from, to } of arcs) {
    const a = rootOf(from);
    const b = rootOf(to);
    parent[Math.max(a, b)] = Math.min(a, b);
  }
  const groupOf = new Int32Array(nodes);
  let count = 0;
  for (let node = 0; node < nodes; node++) groupOf[node] = parent[node] === node ? count++ : at(groupOf, rootOf(node));
  return grouping(groupOf, count);
}

/** Arcs that put each set of nodes on a cycle, and so into one strongly connected group. */
export function rings(sets: Iterable<readonly number[]>): { from: number; to: number }[] {
  return [...sets].flatMap((set) => set.map((from, index) => ({ from, to: at(set, (index + 1) % set.length) })));
}

/** The nodes of a shortest cycle through `start`, beginning there. */
export function shortestCycleThrough(successors: Successors, start: number): number[] | undefined {
  const cameFrom = new Map<number, number>([[start, -1]]);
  for (const node of cameFrom.keys()) {
    for (const next of at(successors, node)) {
      if (next === start) {
        const cycle: number[] = [];
        for (let step = node; step !== -1; step = cameFrom.get(step) ?? -1) cycle.push(step);
        return cycle.reverse();
      }
      if (!cameFrom.has(next)) cameFrom.set(next, node);
    }
  }
  return undefined;
}
