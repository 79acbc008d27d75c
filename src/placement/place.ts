import { throwIfAny } from '../base/diagnostic.js';
import { at } from '../base/digraph.js';
import type { Estate } from '../estate/graph/model.js';
import type { Rules } from '../estate/rules/model.js';
import { arrange } from './arrange.js';
import { concernsOf, reliefNotices } from './concerns.js';
import { contradictionsIn } from './contradictions.js';
import { divide } from './divide.js';
import type { Placement } from './model.js';
import { type Outcome, reasonsOf } from './reasons.js';
import { relieve } from './relieve.js';
import { applyOrder, byTypeOf } from './summary.js';
import { termsOf } from './terms.js';
import { costOf, PRICE } from './wishes.js';

/** A placement together with what led to it, for `explain`. */
export async function propose(estate: Estate, rules: Rules): Promise<{ placement: Placement; outcome: Outcome }> {
  const given = termsOf(estate, rules);
  throwIfAny(contradictionsIn(given));
  const relief = await relieve(await arrange(given));
  const { terms, wishes, clustering, solution, components: solved } = relief.arrangement;
  const { components, origins, notices } = await divide(terms, solved);
  const outcome = { terms, wishes, components, origins };

  // Dividing only adds cross-edges, and the proof that came before it does not cover them.
  const added = costOf(terms, [], components) - costOf(terms, [], solved);
  const solvedCost = costOf(terms, wishes, solved);
  const proof = clustering ?? solution;
  const covers = !clustering || solved.every((component, unit) => component === wishes[unit]?.component);
  const lowerBound = covers ? Math.max(0, solvedCost - (proof.cost - proof.lowerBound)) : 0;
  const reasons = reasonsOf(outcome);
  const placement: Placement = {
    components: applyOrder(terms.graph, components).flat(),
    units: new Map(
      estate.units.map(({ address }, unit) => [
        address,
        { component: at(components, unit), reason: at(reasons, unit) },
      ]),
    ),
    cost: (solvedCost + added) / PRICE.edge,
    lowerBound: lowerBound / PRICE.edge,
    optimal: covers && proof.optimal && added === 0,
    byType: byTypeOf(terms),
    chosenLayers: relief.added && terms.rules.layers,
    notices: [...concernsOf(outcome), ...reliefNotices(relief), ...notices],
  };
  return { placement, outcome };
}

/** Puts every unit into a component, so that the rules hold, no cycle forms and the cut is least. */
export async function place(estate: Estate, rules: Rules): Promise<Placement> {
  return (await propose(estate, rules)).placement;
}
