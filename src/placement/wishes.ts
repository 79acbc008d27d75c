import type { Arc } from './graph.js';
import type { Link } from './solver/model.js';
import type { Terms } from './terms.js';

/** Prices count half edges, so that the solver sees whole numbers. */
export const PRICE = {
  edge: 2,
  secretEdge: 10,
  leaning: 3,
  /** For what is plainly part of a database or a workload: a parameter group, a load balancer, a service's role. */
  firmLeaning: 12,
  /** For a layer that no anchor founds, which the least cut would empty. A secret still outweighs it. */
  listedLeaning: 8,
  /** A leaning that only a name suggests. */
  hint: 1,

  // The rest are given up only for a pin or an anchor, and are no part of the reported cost.
  /** Of two anchors that could leave, the one that holds data or the network stays. */
  settledAnchor: 400,
  partedAttachment: 200,
  amongObservers: 100,
  unmetApart: 60,
} as const;

/** Where a way of cutting wants a unit. */
export interface Wish {
  readonly component: string;
  /** An anchor leaves only to break a cycle. Anything else leaves when that saves more than `weight`. */
  readonly anchor: boolean;
  readonly weight: number;
  readonly reason: string;
  /** A component that the unit keeps out of, however many edges pull it there. */
  readonly avoids?: string | undefined;
  /** An anchor that is the last to leave, when as few could leave in its stead. */
  readonly settled?: boolean | undefined;
}

export type Wishes = readonly (Wish | undefined)[];

function priceOf({ edge }: Arc): number {
  return edge.secret ? PRICE.secretEdge : PRICE.edge;
}

export function linksOf({ graph, parents }: Terms): Link[] {
  return graph.arcs.map((arc) => ({
    from: arc.from,
    to: arc.to,
    weight: priceOf(arc) + (parents[arc.from] === arc.to ? PRICE.partedAttachment : 0),
  }));
}

/** The reported cost, in half edges: the cross-edges, and the leanings that were not followed. */
export function costOf(
  { graph }: Terms,
  wishes: Wishes,
  components: readonly string[],
  origins: ReadonlyMap<string, string> = new Map(),
): number {
  let cost = 0;
  for (const arc of graph.arcs) if (components[arc.from] !== components[arc.to]) cost += priceOf(arc);
  wishes.forEach((wish, unit) => {
    const component = components[unit] ?? '';
    if (wish && !wish.anchor && wish.component !== (origins.get(component) ?? component)) cost += wish.weight;
  });
  return cost;
}
