import { DirectedGraph } from 'graphology';
import { topologicalSort } from 'graphology-dag';
import { getOrCreate } from '../../base/collections.js';
import { at, stronglyConnected, successorsOf } from '../../base/digraph.js';
import type { Estate } from './model.js';

interface Dependency {
  readonly from: string;
  readonly to: string;
}

/**
 * Groups of names, each after every group it reads. Names on a cycle share a group; all others stand alone.
 * The result depends only on the order of the input. A dependency on an unknown name is ignored.
 */
export function groupsInOrder(names: readonly string[], dependencies: Iterable<Dependency>): string[][] {
  const indexOf = new Map(names.map((name, index) => [name, index]));
  const arcs: { from: number; to: number }[] = [];
  for (const dependency of dependencies) {
    const from = indexOf.get(dependency.from);
    const to = indexOf.get(dependency.to);
    if (from !== undefined && to !== undefined) arcs.push({ from, to });
  }
  const { groupOf, groups } = stronglyConnected(successorsOf(names.length, arcs));

  // Keys are made up: graphology refuses `__proto__` and reorders keys that look like integers.
  const graph = new DirectedGraph<{ members: readonly number[] }>();
  const keys = groups.map((_, group) => `g${group}`);
  const keyOf = Array.from(groupOf, (group) => at(keys, group));
  for (const group of new Set(groupOf)) graph.addNode(at(keys, group), { members: at(groups, group) });
  for (const { from, to } of arcs) {
    if (groupOf[from] !== groupOf[to]) graph.mergeEdge(at(keyOf, to), at(keyOf, from));
  }
  return topologicalSort(graph).map((key) => graph.getNodeAttribute(key, 'members').map((index) => at(names, index)));
}

const ordersByEstate = new WeakMap<Estate, readonly string[]>();

/** Every unit's address, dependencies first. Module calls that feed each other come side by side. */
export function unitsInOrder(estate: Estate): readonly string[] {
  const addresses = estate.units.map((unit) => unit.address);
  return getOrCreate(ordersByEstate, estate, () => groupsInOrder(addresses, estate.edges).flat());
}
