import { getOrCreate, sum } from '../base/collections.js';
import { at, connected, rings } from '../base/digraph.js';
import type { Link, Node, Problem } from './solver/model.js';
import { inUsualOrder } from './summary.js';
import type { Terms } from './terms.js';
import { linksOf, PRICE, type Wish, type Wishes } from './wishes.js';

/** Beyond this many pairs, a rule is met afterwards by dividing components. */
const MOST_REPULSIONS = 2000;

/** Sends the groups that nothing pins, anchors or leans anywhere to `shared`. */
export function withLooseGroups({ graph, ties, pins }: Terms, wishes: Wishes, shared: () => string): Wishes {
  const { groupOf, groups } = connected(wishes.length, [...graph.arcs, ...rings(ties.map((tie) => tie.units))]);
  const loose = groups.map((group) => group.every((unit) => !pins[unit] && !wishes[unit]));
  const reason = 'tied to nothing that has a place';
  return wishes.map((wish, unit): Wish | undefined =>
    loose[at(groupOf, unit)] ? { component: shared(), anchor: false, weight: PRICE.hint, reason } : wish,
  );
}

function repulsionsOf({ apart }: Terms): Link[] {
  return apart.flatMap(({ sides }) => {
    const units = sum(sides, (side) => side.length);
    if ((units ** 2 - sum(sides, (side) => side.length ** 2)) / 2 > MOST_REPULSIONS) return [];
    return sides.flatMap((side, index) =>
      sides
        .slice(0, index)
        .flat()
        .flatMap((to) => side.map((from) => ({ from, to, weight: PRICE.unmetApart }))),
    );
  });
}

/** The solver's view of the terms and wishes, with the component that each of its parts stands for. */
export function problemOf(terms: Terms, wishes: Wishes): { problem: Problem; names: string[] } {
  const wanted = wishes.flatMap((wish, unit) => terms.pins[unit]?.component ?? wish?.component ?? []);
  const names = inUsualOrder(wanted);
  const partOf = new Map(names.map((name, part) => [name, part]));
  const part = (name: string): number => getOrCreate(partOf, name, () => names.push(name) - 1);
  const nodes = wishes.map((wish, unit): Node => {
    const pin = terms.pins[unit];
    if (pin) return { pin: part(pin.component), anchors: [], leanings: [] };
    const pulls = wish ? [{ part: part(wish.component), weight: wish.weight }] : [];
    if (wish?.anchor) {
      const leanings = wish.settled ? [{ part: part(wish.component), weight: PRICE.settledAnchor }] : [];
      return { anchors: pulls, leanings };
    }
    const avoided = partOf.get(wish?.avoids ?? '');
    const aversions = avoided === undefined ? [] : [{ part: avoided, weight: -PRICE.amongObservers }];
    return { anchors: [], leanings: [...pulls, ...aversions] };
  });
  const ties = terms.ties.map((tie) => tie.units);
  return {
    problem: { parts: names.length, nodes, links: linksOf(terms), ties, repulsions: repulsionsOf(terms) },
    names,
  };
}
