import { at, groupBy, required, sum, unique } from '../base/collections.js';
import type { Arc } from '../estate/graph/unit-graph.js';
import { classifyUnit, sizeOf } from './classify-unit.js';
import type { Constraints } from './constraints.js';
import type { Components } from './model.js';
import type { Namer } from './names.js';
import type { Objective } from './objective.js';
import { providerEdges, providersOn } from './provider-edges.js';
import { type Affinity, affinitiesOf, WEIGHT, withHubs } from './service-affinities.js';
import { describeServices } from './service-descriptions.js';
import { foundationConflicts, hubsOf } from './service-foundations.js';
import { nameServices } from './service-names.js';
import { communityCost, findCommunities, joinSmallParts, refineParts, singletons } from './solver/communities.js';
import { type Graph, graphOf, shrink, withConflicts } from './solver/partition.js';

/** A large estate may have more: half the square root of its units. */
const MOST_ROOTS = 16;
/** The least `substance` of a root, where an ordinary resource has 1. */
const SMALLEST_ROOT = 4;
/** Searches at other prices for size, to come near `--parts`. */
const MOST_PRICES = 5;
/** A call whose code is not at hand is rarely a single resource. */
const BLOCKS_OF_UNREAD_CALL = 8;
const BLOCKS_FOR_A_UNIT = 5;

/** A call that holds a network, a database, a workload or many blocks can be a root by itself. No resource can. */
function measuresOf({ graph, catalog, parents }: Constraints): { size: number; substance: number }[] {
  return graph.units.map((unit, index) => {
    const size = unit.types.size === 0 && unit.instances === 0 ? BLOCKS_OF_UNREAD_CALL : sizeOf(unit);
    const { role, category = '' } = classifyUnit(unit, catalog) ?? {};
    const isMain = role === 'anchor' && ['network', 'database', 'compute', 'dns'].includes(category);
    if (unit.kind === 'module')
      return { size, substance: Math.max(isMain ? SMALLEST_ROOT : 1, size / BLOCKS_FOR_A_UNIT) };
    return {
      size,
      substance: isMain
        ? 2.5
        : role === 'anchor' && category === 'storage'
          ? 1.75
          : parents[index] === undefined
            ? 1
            : 0.5,
    };
  });
}

/** The inseparable groups, with each attachment that reads only its parent in the parent's. That makes no cycle. */
function groupsOf({ graph, inseparable, parents }: Constraints): number[] {
  const groupOf = Array.from(inseparable.groupOf);
  for (const [unit = -1, ...others] of inseparable.groups) {
    const parent = parents[unit];
    if (
      parent !== undefined &&
      others.length === 0 &&
      graph.reads(unit).every((arc) => arc.to === parent && providersOn(arc).length === 0)
    )
      groupOf[unit] = at(groupOf, parent);
  }
  return groupOf;
}

/** The roots at the usual price for size, however many those are. */
function usualRoots(graph: Graph, sizePrice: number, units: number): number[] {
  const most = Math.max(MOST_ROOTS, Math.floor(Math.sqrt(units) / 2));
  const joined = joinSmallParts(graph, findCommunities(graph, sizePrice), most, SMALLEST_ROOT);
  const roots = joinSmallParts(graph, refineParts(graph, joined, sizePrice), most, SMALLEST_ROOT);
  // A very small estate is still cut in two, since a split is what was asked for.
  return unique(roots).length > 1 ? roots : rootsForParts(graph, sizePrice, units, 2);
}

/** The roots at a price for size that gives `parts` of them or a few more, joined down to that number. */
function rootsForParts(graph: Graph, sizePrice: number, units: number, parts: number): number[] {
  const smallest = Math.min(SMALLEST_ROOT, units / parts / 2);
  let enough: number[] | undefined;
  for (let tried = 0, price = sizePrice; tried < MOST_PRICES; tried++) {
    const found = joinSmallParts(graph, findCommunities(graph, price), Infinity, smallest);
    const count = unique(found).length;
    if (count >= parts) enough = found;
    if (enough && count <= 1.25 * parts) break;
    price *= count < parts ? Math.max(1.5, parts / count) : Math.sqrt(parts / count);
  }
  return joinSmallParts(graph, enough ?? singletons(graph), parts, 0);
}

interface Services {
  readonly rootOf: readonly number[];
  readonly affinities: readonly Affinity[];
  readonly cost: (components: Components) => number;
}

/** Searches twice: the first search tells the services apart, and so which units are foundations for the second. */
function findServices(given: Constraints): Services {
  const { graph, rules } = given;
  const [measures, groupOf, evidence] = [measuresOf(given), groupsOf(given), affinitiesOf(given)];
  const sizePrice = WEIGHT.size / sum(measures, ({ size }) => size);
  const { shrunk, holderOf } = shrink(graphOf(measures, evidence, graph.arcs), groupOf);
  const ofUnits = (partOf: readonly number[]): number[] => holderOf.map((holder) => at(partOf, holder));
  const first = ofUnits(findCommunities(shrunk, sizePrice, 1));

  const affinities = withHubs(given, evidence, hubsOf(given, first));
  const units = graphOf(measures, affinities, graph.arcs);
  const apart = withConflicts(units, [...providerEdges(given), ...foundationConflicts(given, first)]);
  const groups = shrink(apart, groupOf).shrunk;
  const partOf = rules.parts
    ? rootsForParts(groups, sizePrice, measures.length, rules.parts)
    : usualRoots(groups, sizePrice, measures.length);
  return { rootOf: ofUnits(partOf), affinities, cost: (components) => communityCost(units, components, sizePrice) };
}

/** For each unit, the strongest thing that it has in common with the rest of its root. None where that is its edges. */
function reasonsOf(affinities: readonly Affinity[], rootOf: readonly number[]): (string | undefined)[] {
  const tallies = rootOf.map(() => new Map<string | undefined, number>());
  for (const { from, to, weight, reason } of affinities) {
    if (rootOf[from] !== rootOf[to]) continue;
    for (const tally of [at(tallies, from), at(tallies, to)]) tally.set(reason, (tally.get(reason) ?? 0) + weight);
  }
  return tallies.map((tally) => [...tally].sort((a, b) => b[1] - a[1])[0]?.[0]);
}

/** The units that only serve one that a pin takes elsewhere: its attachments, and what nothing else in its root uses. */
function followersOfPins({ graph, pins, parents, inseparable }: Constraints, components: Components): Set<number> {
  const leaving = new Set([...pins.keys()].filter((unit) => pins[unit] && pins[unit].component !== components[unit]));
  const order = leaving.size > 0 ? inseparable.groups.flat() : [];
  for (const unit of order.toReversed()) {
    const users = graph.readers(unit).filter(({ from }) => parents[from] !== unit);
    const serves = ({ from }: Arc): boolean => leaving.has(from) && components[from] === components[unit];
    if (users.length > 0 && users.every(serves)) leaving.add(unit);
  }
  for (const unit of order)
    if (leaving.has(parents[unit] ?? -1) && components[parents[unit] ?? -1] === components[unit]) leaving.add(unit);
  return leaving;
}

/** Foundations, and a root for each service. Pins do not shape the search, so that pinning a unit renames no root. */
export function byService(given: Constraints, namer: Namer): Objective {
  const { rootOf, affinities, cost } = findServices(given);
  const roots = groupBy(rootOf.keys(), (unit) => at(rootOf, unit));
  const names = nameServices(given, [...roots.values()], hubsOf(given, rootOf)).map((name) => namer.fresh(name));
  const nameOfRoot = new Map(Array.from(roots.keys(), (root, index) => [root, at(names, index)]));
  const components = rootOf.map((root) => required(nameOfRoot.get(root), 'a name'));
  const reasons = reasonsOf(affinities, rootOf);
  const followers = followersOfPins(given, components);
  return {
    preferences: components.map((component, unit) => ({
      component,
      strength: followers.has(unit) ? 'hint' : 'anchor',
      reason: reasons[unit],
    })),
    cost,
    describe: describeServices,
  };
}
