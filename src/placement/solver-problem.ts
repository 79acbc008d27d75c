import { sum } from '../base/collections.js';
import type { Constraints } from './constraints.js';
import { linksOf, type Objective, PRICE } from './objective.js';
import type { Link, Node, Problem, Pull } from './solver/model.js';
import { inUsualOrder } from './summary.js';

/** Beyond this many pairs, a rule is met afterwards by dividing components. */
const MOST_REPULSIONS = 2000;

function repulsionsOf({ apart }: Constraints): Link[] {
  return apart.flatMap(({ sides }) => {
    const units = sum(sides, (side) => side.length);
    if ((units ** 2 - sum(sides, (side) => side.length ** 2)) / 2 > MOST_REPULSIONS) return [];
    return sides.flatMap((side, index) => {
      const earlier = sides.slice(0, index).flat();
      return earlier.flatMap((to) => side.map((from) => ({ from, to, weight: PRICE.unmetApart })));
    });
  });
}

/** The solver's view of the constraints and the objective, with the component that each of its parts stands for. */
export function problemOf(given: Constraints, { preferences }: Objective): { problem: Problem; names: string[] } {
  const names = inUsualOrder(preferences.flatMap((one, unit) => (given.pins[unit] ?? one)?.component ?? []));
  const partOf = new Map(names.map((name, part) => [name, part]));
  const pull = (name: string | undefined, weight: number): Pull[] => {
    const part = partOf.get(name ?? '');
    return part === undefined ? [] : [{ part, weight }];
  };
  const nodes = preferences.map((preference, unit): Node => {
    const pin = given.pins[unit];
    if (pin || !preference) return { pin: pin && partOf.get(pin.component), anchors: [], leanings: [] };
    const { component, strength, countsFor = 1, lastToLeave, avoids } = preference;
    return strength === 'anchor'
      ? { anchors: pull(component, countsFor), leanings: lastToLeave ? pull(component, PRICE.lastToLeave) : [] }
      : { anchors: [], leanings: [...pull(component, PRICE[strength]), ...pull(avoids, -PRICE.inAvoidedComponent)] };
  });
  const ties = given.ties.map((tie) => tie.units);
  const problem = { parts: names.length, nodes, links: linksOf(given), ties, repulsions: repulsionsOf(given) };
  return { problem, names };
}
