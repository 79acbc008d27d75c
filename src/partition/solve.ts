import { required } from '../util/collections.js';
import { homeOf } from './anchors.js';
import { contract } from './contract.js';
import { anchorPriceOf, problemCost } from './cost.js';
import { at, successorsOf } from './digraph.js';
import type { Attempt, Problem, Solution } from './model.js';
import { findCycle, likelyOrder, Order, quotient } from './order.js';
import { type Effort, relax, type Search } from './relax.js';

export const USUAL_EFFORT: Effort = { steps: 120_000_000, largestTable: 20_000, largestProgram: 10_000 };

/** A set of orders still to search, and the least that any of them can cost. */
interface Branch {
  readonly order: Order;
  readonly lowerBound: number;
}

/** When every anchor can stay, all do in the best solution. Otherwise only the pins are certain. */
function certainOrder({ parts, nodes, links }: Problem): Order {
  const allCanStay = nodes.every((node) => node.pin !== undefined || node.anchors.length < 2);
  const pins = nodes.map((node) => node.pin);
  const order = (allCanStay && Order.forcedBy(parts, nodes.map(homeOf), links)) || Order.forcedBy(parts, pins, links);
  return required(order, 'an order that the pins allow');
}

/** Two parts whose order is worth deciding next, the likelier first. None when `attempt` settles the branch. */
function pairToDecide({ parts, links }: Problem, order: Order, attempt: Attempt): [number, number] | undefined {
  const cycle = findCycle(parts, quotient(parts, links, attempt.partOf));
  const weakest = cycle
    ?.filter(({ from, to }) => !order.precedes(to, from) && !order.precedes(from, to))
    .sort((a, b) => a.weight - b.weight)[0];
  if (weakest) return [weakest.from, weakest.to];
  return cycle || !attempt.exact ? order.openPair() : undefined;
}

/**
 * Branch and bound over the order of the parts. A branch ignores the pairs it has not decided; if its best
 * solution has a cycle, it splits on a pair of that cycle. Costs here include the price of anchors.
 */
async function searchOrders(search: Search): Promise<{ partOf: Int32Array; cost: number; lowerBound: number }> {
  const { problem, anchorPrice, budget } = search;
  let best: { partOf: Int32Array; cost: number } = { partOf: new Int32Array(), cost: Infinity };
  const consider = (attempt: Attempt | undefined): void => {
    if (!attempt || findCycle(problem.parts, quotient(problem.parts, problem.links, attempt.partOf))) return;
    const cost = problemCost(problem, attempt.partOf, anchorPrice);
    if (cost < best.cost) best = { partOf: attempt.partOf, cost };
  };

  const open: Branch[] = [{ order: certainOrder(problem), lowerBound: 0 }];
  let unproven = Infinity;
  do {
    const { order, lowerBound: inherited } = open.pop() as Branch;
    const attempt = inherited < best.cost ? await relax(search, order, best.cost) : undefined;
    if (!attempt) continue;
    const lowerBound = Math.max(inherited, attempt.lowerBound);
    const pair = pairToDecide(problem, order, attempt);
    if (!pair) {
      consider(attempt);
      unproven = Math.min(unproven, lowerBound);
      continue;
    }
    if (best.cost === Infinity) {
      const guess = likelyOrder(order, quotient(problem.parts, problem.links, attempt.partOf));
      consider(await relax(search, guess, Infinity));
    }
    const [first, second] = pair;
    open.push(
      { order: order.deciding(second, first), lowerBound },
      { order: order.deciding(first, second), lowerBound },
    );
  } while (open.length > 0 && budget.left > 0);
  return { ...best, lowerBound: Math.min(best.cost, unproven, ...open.map((branch) => branch.lowerBound)) };
}

/** The best acyclic solution that `effort` finds, and how far it is proven. */
export async function solve(problem: Problem, effort: Effort = USUAL_EFFORT): Promise<Solution> {
  const { contracted, groupOf } = contract(problem);
  const found = await searchOrders({
    problem: contracted,
    reads: successorsOf(contracted.nodes.length, contracted.links),
    anchorPrice: anchorPriceOf(contracted),
    effort,
    budget: { left: effort.steps },
  });
  const partOf = groupOf.map((group) => at(found.partOf, group));
  const cost = problemCost(problem, partOf, 0);
  const gap = found.cost - found.lowerBound;
  return { partOf, cost, lowerBound: Math.max(0, cost - gap), optimal: gap === 0 };
}
