import { compareText, unique } from '../base/collections.js';
import { at, stronglyConnected } from '../base/digraph.js';
import { CATEGORIES, COARSER, DEFAULT_LAYERS } from '../terraform/catalog/model.js';
import type { Components, NumberedGraph } from './graph.js';
import type { Placement } from './model.js';
import { natureOf } from './nature.js';
import { SHARED, type Terms } from './terms.js';

const USUAL_ORDER: readonly string[] = [SHARED, ...CATEGORIES];

/** The layers from the ground up, with other names by alphabet just before monitoring. */
export function inUsualOrder(names: Iterable<string>): string[] {
  const rank = (name: string): number =>
    USUAL_ORDER.includes(name) ? USUAL_ORDER.indexOf(name) : USUAL_ORDER.length - 1.5;
  return unique(names).sort((a, b) => rank(a) - rank(b) || compareText(a, b));
}

export interface Cut {
  readonly crossEdges: number;
  /** The cross-edges that carry a secret. */
  readonly secrets: number;
}

export function cutOf({ arcs }: NumberedGraph, components: Components): Cut {
  const crossing = arcs.filter(({ from, to }) => components[from] !== components[to]);
  return { crossEdges: crossing.length, secrets: crossing.filter(({ edge }) => edge.secret).length };
}

/** The components in apply order, as near to `preferred` as the edges allow. Those on a cycle share a group. */
export function applyOrder(
  { arcs }: NumberedGraph,
  components: Components,
  preferred: readonly string[] = inUsualOrder(components),
): string[][] {
  const rankOf = new Map(preferred.map((name, rank) => [name, rank]));
  const ranks = components.map((name) => rankOf.get(name) as number);
  const reads = preferred.map(() => new Set<number>());
  for (const { from, to } of arcs) at(reads, at(ranks, from)).add(at(ranks, to));
  const { groups } = stronglyConnected(reads.map((set) => [...set].sort((a, b) => a - b)));
  return groups.map((group) => group.map((rank) => at(preferred, rank)));
}

/** Each unit in the layer of its type, and all others in compute. */
export function groupByType({ graph, catalog }: Pick<Terms, 'graph' | 'catalog'>): string[] {
  return graph.units.map((unit) => {
    const { role, category = '' } = natureOf(unit, catalog) ?? {};
    if (role === 'foundation') return SHARED;
    return DEFAULT_LAYERS.includes(category) ? category : (COARSER.get(category) ?? 'compute');
  });
}

export function byTypeOf(terms: Terms): Placement['byType'] {
  const components = groupByType(terms);
  const cycles = applyOrder(terms.graph, components).filter((group) => group.length > 1);
  return { crossEdges: cutOf(terms.graph, components).crossEdges, cycles };
}
