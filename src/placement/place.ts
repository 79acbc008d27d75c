import { throwIfAny } from '../diagnostics/diagnostic.js';
import type { Estate } from '../graph/model.js';
import { at } from '../partition/digraph.js';
import type { Solution } from '../partition/model.js';
import { solve } from '../partition/solve.js';
import type { Rules } from '../rules/model.js';
import { problemOf, withLooseGroups } from './assign.js';
import { wishesByCluster } from './by-cluster.js';
import { wishesByFile, wishesByModule, wishesByTag } from './by-label.js';
import { homesOfCategories, wishesByLayer, withCategoryRules } from './by-layer.js';
import { concernsOf } from './concerns.js';
import { contradictionsIn } from './contradictions.js';
import { divide } from './divide.js';
import type { Placement } from './model.js';
import { Namer } from './names.js';
import { type Outcome, reasonsOf } from './reasons.js';
import { applyOrder, byTypeOf } from './summary.js';
import { SHARED, type Terms, termsOf } from './terms.js';
import { costOf, PRICE, type Wishes } from './wishes.js';

async function strategyWishes(terms: Terms, namer: Namer): Promise<{ wishes: Wishes; clustering?: Solution }> {
  const { by } = terms.rules;
  if (terms.graph.units.length === 0) return { wishes: [] };
  if (by === 'cluster') return wishesByCluster(terms, namer);
  if (by === 'module') return { wishes: wishesByModule(terms, namer) };
  if (by === 'file') return { wishes: wishesByFile(terms, namer) };
  if (by !== 'layer') return { wishes: wishesByTag(terms, by.slice('tag:'.length), namer) };
  return { wishes: wishesByLayer(terms, (name) => namer.nameFor(name)) };
}

/** Where the chosen way to cut wants each unit. A pinned unit has no wish. */
export async function wishesOf(terms: Terms): Promise<{ wishes: Wishes; clustering?: Solution }> {
  const { rules, pins } = terms;
  const namer = new Namer([
    ...rules.components.map(({ name }) => name),
    ...rules.pins.map(({ component }) => component),
  ]);
  const found = await strategyWishes(terms, namer);
  const homes = homesOfCategories(rules);
  const chosen = rules.by === 'layer' ? found.wishes : withCategoryRules(terms, found.wishes);
  const unpinned = chosen.map((wish, unit) => (pins[unit] ? undefined : wish));
  return { ...found, wishes: withLooseGroups(terms, unpinned, () => namer.nameFor(homes.get(SHARED) ?? SHARED)) };
}

/** A placement together with what led to it, for `explain`. */
export async function propose(estate: Estate, rules: Rules): Promise<{ placement: Placement; outcome: Outcome }> {
  const terms = termsOf(estate, rules);
  throwIfAny(contradictionsIn(terms));
  const { wishes, clustering } = await wishesOf(terms);
  const { problem, names } = problemOf(terms, wishes);
  const solution = await solve(problem);
  const solved = Array.from(solution.partOf, (part) => at(names, part));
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
    notices: [...concernsOf(outcome), ...notices],
  };
  return { placement, outcome };
}

/** Puts every unit into a component, so that the rules hold, no cycle forms and the cut is least. */
export async function place(estate: Estate, rules: Rules): Promise<Placement> {
  return (await propose(estate, rules)).placement;
}
