import { at, getOrCreate, required } from '../../base/collections.js';
import { type Dependency, DependencyGraph } from './dependency-graph.js';
import type { Edge, Estate, Unit } from './model.js';

/** An edge, with its ends called by their index among the units. */
export interface Arc extends Dependency {
  readonly edge: Edge;
}

export class UnitGraph extends DependencyGraph<Arc> {
  readonly units: readonly Unit[];
  readonly arcs: readonly Arc[];
  private readonly indexes: ReadonlyMap<string, number>;

  constructor({ units, edges }: Estate) {
    super(units.length, []);
    this.units = units;
    this.indexes = new Map(units.map((unit, index) => [unit.address, index]));
    this.arcs = edges
      .filter(({ from, to }) => from !== to)
      .map((edge) => ({ from: this.indexOf(edge.from), to: this.indexOf(edge.to), edge }));
    for (const arc of this.arcs) this.add(arc);
  }

  has = (address: string): boolean => this.indexes.has(address);
  indexOf = (address: string): number => required(this.indexes.get(address), address);
  addressOf = (unit: number): string => at(this.units, unit).address;
}

const graphs = new WeakMap<Estate, UnitGraph>();

export function unitGraphOf(estate: Estate): UnitGraph {
  return getOrCreate(graphs, estate, () => new UnitGraph(estate));
}

/** Every unit's address, dependencies first. Module calls that feed each other come side by side. */
export function unitsInOrder(estate: Estate): readonly string[] {
  const graph = unitGraphOf(estate);
  return graph.generations().flat().map(graph.addressOf);
}
