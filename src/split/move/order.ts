import { at, unique } from '../../base/collections.js';
import { DependencyGraph } from '../../estate/graph/dependency-graph.js';

/** One root reads another. Both are absolute directories. */
export interface Link {
  readonly from: string;
  readonly to: string;
}

/** The roots in apply order, and in groups that wait for each other. `first` wins where the links leave a choice. */
export function orderOf(
  links: readonly Link[],
  first: readonly string[] = [],
): { order: string[]; groups: string[][] } {
  const roots = unique([...first, ...links.flatMap(({ from, to }) => [from, to])]);
  const numbers = new Map(roots.map((root, number) => [root, number]));
  const numbered = links.map(({ from, to }) => ({ from: numbers.get(from) ?? 0, to: numbers.get(to) ?? 0 }));
  const graph = new DependencyGraph(roots.length, numbered);
  const named = (some: readonly number[]): string[] => some.map((number) => at(roots, number));
  return { order: named(graph.generations().flat()), groups: graph.cycles().groups.map(named) };
}
