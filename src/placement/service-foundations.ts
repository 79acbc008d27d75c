import { at, unique } from '../base/collections.js';
import type { Dependency } from '../estate/graph/dependency-graph.js';
import { classifyUnit } from './classify-unit.js';
import { type Constraints, SHARED } from './constraints.js';

/** A network is a foundation with this many readers. */
const READERS_OF_NETWORK = 3;
/** Anything else is one when it is read in this many groups that hold a workload, its own included. */
const SERVICES_OF_FOUNDATION = 4;
/** A hub is read from this many roots other than its own. */
const OTHER_ROOTS_OF_HUB = 3;

/** The units of any kind that are mostly read from outside their own root, by several others. */
export function hubsOf({ graph }: Constraints, rootOf: readonly number[]): Set<number> {
  const isHub = (unit: number): boolean => {
    const readers = graph.readers(unit).map(({ from }) => rootOf[from]);
    const others = readers.filter((root) => root !== rootOf[unit]);
    return unique(others).length >= OTHER_ROOTS_OF_HUB && 3 * others.length >= 2 * readers.length;
  };
  return new Set([...rootOf.keys()].filter(isHub));
}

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
  const workloads = units.filter((unit) => kinds[unit] === 'compute' && !isFoundation[unit]);
  // A cluster that is only a name, as in ECS, is too little for a root of its own.
  const isOnlyAName = (unit: number): boolean =>
    kinds[unit] === 'compute' && at(isFoundation, unit) && graph.reads(unit).length === 0;
  const hosted = units.filter(
    (unit) => (kinds[unit] === 'compute' || kinds[unit] === 'database') && !isOnlyAName(unit),
  );
  return units
    .filter((unit) => isFoundation[unit])
    .flatMap((to) => {
      if (kinds[to] === 'network') return hosted.map((from) => ({ from, to }));
      const [above, reading] = [graph.downstream([to]), new Set(graph.readers(to).map(({ from }) => rootOf[from]))];
      return workloads.filter((unit) => above.has(unit) || reading.has(rootOf[unit])).map((from) => ({ from, to }));
    });
}
