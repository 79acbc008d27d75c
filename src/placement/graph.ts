import { required } from '../base/collections.js';
import { at, filled } from '../base/digraph.js';
import type { Edge, Estate, Tie, Unit } from '../estate/graph/model.js';

export interface Arc {
  readonly from: number;
  readonly to: number;
  readonly edge: Edge;
}

export interface NumberedTie extends Pick<Tie, 'because'> {
  readonly units: readonly number[];
  readonly where?: string | undefined;
}

/** An estate whose units are called by their index, as the solver calls them. */
export interface NumberedGraph {
  readonly units: readonly Unit[];
  readonly indexOf: ReadonlyMap<string, number>;
  readonly arcs: readonly Arc[];
  readonly reads: readonly (readonly Arc[])[];
  readonly readers: readonly (readonly Arc[])[];
}

/** Each unit's component, by index. */
export type Components = readonly string[];

export function numberGraph({ units, edges }: Estate): NumberedGraph {
  const indexOf = new Map(units.map((unit, index) => [unit.address, index]));
  const reads = filled(units.length, (): Arc[] => []);
  const readers = filled(units.length, (): Arc[] => []);
  const arcs: Arc[] = [];
  for (const edge of edges) {
    if (edge.from === edge.to) continue;
    const arc = {
      from: required(indexOf.get(edge.from), edge.from),
      to: required(indexOf.get(edge.to), edge.to),
      edge,
    };
    arcs.push(arc);
    at(reads, arc.from).push(arc);
    at(readers, arc.to).push(arc);
  }
  return { units, indexOf, arcs, reads, readers };
}

export function addressOf(graph: NumberedGraph, unit: number): string {
  return at(graph.units, unit).address;
}

/** A resource's only type. A module call has none. */
export function typeOf(unit: Unit): string | undefined {
  return unit.kind === 'resource' ? (unit.types.keys().next().value ?? unit.address.split('.')[0]) : undefined;
}

export function nameOf({ address }: Unit): string {
  return address.slice(address.lastIndexOf('.') + 1);
}
