import { at, unique } from '../base/collections.js';
import type { Dependency } from '../estate/graph/dependency-graph.js';
import { classifyUnit } from './classify-unit.js';
import { type Constraints, SHARED } from './constraints.js';

/** A network is a foundation with this many readers. */
const READERS_OF_NETWORK = 3;
/** Anything else is one when it is read in this many groups that hold a workload, its own included. */
const SERVICES_OF_FOUNDATION = 4;

/**
 * The pairs that part each foundation from the workloads that stand on it, and the network from databases too.
 * A foundation is the network, or a database, cluster, key or the like that several services read. `rootOf` is
 * a first grouping, which tells the services apart.
 */
export function foundationConflicts({ graph, catalog }: Constraints, rootOf: readonly number[]): Dependency[] {
  const kinds = graph.units.map((unit) => {
    const { role, category } = classifyUnit(unit, catalog) ?? {};
    return role === 'anchor' ? category : role === 'foundation' ? SHARED : undefined;
  });
  const services = new Set(rootOf.filter((_, unit) => kinds[unit] === 'compute'));
  const isFoundation = kinds.map((kind, unit) => {
    if (kind === undefined || kind === 'monitoring') return false;
    const readers = graph.readers(unit).map(({ from }) => at(rootOf, from));
    if (kind === 'network') return readers.length >= READERS_OF_NETWORK;
    return unique(readers).filter((root) => services.has(root)).length >= SERVICES_OF_FOUNDATION;
  });
  const units = [...kinds.keys()];
  const hosted = units.filter((unit) => kinds[unit] === 'compute' || kinds[unit] === 'database');
  const isWorkload = (unit: number): boolean => kinds[unit] === 'compute' && !isFoundation[unit];
  return units
    .filter((unit) => isFoundation[unit])
    .flatMap((to) => {
      const apart = kinds[to] === 'network' ? hosted : [...graph.downstream([to])].filter(isWorkload);
      return apart.map((from) => ({ from, to }));
    });
}
