import { at, filled, reachable, required, unique } from '../../base/collections.js';
import { homeOf } from './anchors.js';
import { contract } from './contract.js';
import { anchorPriceOf, problemCost } from './cost.js';
import { successorsOf } from './digraph.js';
import { likelyOrder } from './likely-order.js';
import type { Attempt, Problem, Solution } from './model.js';
import { FEW_PARTS, findCycle, Order, pairOnCycle } from './order.js';
import { anchorBound, type Effort, relax, type Search } from './relax.js';

export const USUAL_EFFORT: Effort = { steps: 120_000_000, largestTable: 20_000, largestProgram: 10_000 };

/** Each anchor that is tried at home again costs a pass over the graph. */
const ELEMENTS_TO_RETRY = 200_000;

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
  const { cyclic, pair } = pairOnCycle(order, links, attempt.partOf);
  if (pair) return pair;
  return cyclic || (!attempt.exact && parts > FEW_PARTS) ? order.openPair() : undefined;
}

/** The pairs of parts whose homes read each other, however indirectly. Their order decides which anchors leave. */
function relatedPairs({ problem, reads }: Search): [number, number][] {
  const homes = problem.nodes.map(homeOf);
  return filled(problem.parts, (part) => part).flatMap((part) => {
    const homedHere = [...homes.keys()].filter((node) => homes[node] === part);
    const below = reachable(homedHere, (node) => at(reads, node));
    const others = unique(Array.from(below, (node) => homes[node] ?? part)).filter((other) => other !== part);
    return others.map((other): [number, number] => [other, part]);
  });
}

function takeCheapest(open: Branch[]): Branch {
  const index = open.reduce((best, { lowerBound }, next) => (lowerBound <= at(open, best).lowerBound ? next : best), 0);
  return at(open.splice(index, 1), 0);
}

/** An order under which more anchors can stay than do in `partOf`, if trying them one by one finds any. */
function orderForMore({ parts, nodes, links }: Problem, partOf: Int32Array): Order | undefined {
  const homes = nodes.map(({ pin, anchors }, node) =>
    pin !== undefined || anchors.some(({ part }) => part === partOf[node]) ? partOf[node] : undefined,
  );
  const away = [...nodes.keys()].filter((node) => homes[node] === undefined && homeOf(at(nodes, node)) !== undefined);
  let found: Order | undefined;
  for (const node of away.slice(0, ELEMENTS_TO_RETRY / (nodes.length + links.length))) {
    homes[node] = homeOf(at(nodes, node));
    const order = Order.forcedBy(parts, homes, links);
    if (order) found = order;
    else homes[node] = undefined;
  }
  return found && Order.total(found.sequence);
}

/**
 * Branch and bound over the order of the parts. A branch ignores the pairs it has not decided; if its best
 * solution has a cycle, it splits on a pair of that cycle. Costs here include the price of anchors.
 */
async function searchOrders(search: Search): Promise<{ partOf: Int32Array; cost: number; lowerBound: number }> {
  const { problem, anchorPrice, budget } = search;
  let best: { partOf: Int32Array; cost: number } = { partOf: new Int32Array(), cost: Infinity };
  const consider = (attempt: Attempt | undefined): void => {
    if (!attempt || findCycle(problem.parts, problem.links, attempt.partOf)) return;
    const cost = problemCost(problem, attempt.partOf, anchorPrice);
    if (cost < best.cost) best = { partOf: attempt.partOf, cost };
  };
  const open: Branch[] = [{ order: certainOrder(problem), lowerBound: 0 }];
  const split = ({ order, lowerBound }: Branch, [first, second]: [number, number]): void => {
    const children = [order.deciding(second, first), order.deciding(first, second)].map((decided) => ({
      order: decided,
      lowerBound: Math.max(lowerBound, anchorBound(search, decided)),
    }));
    open.push(...children.sort((a, b) => b.lowerBound - a.lowerBound));
  };
  // Counting clashes is far cheaper than solving, so with few parts these pairs are decided first.
  const related = problem.parts <= FEW_PARTS ? relatedPairs(search) : [];

  let unproven = Infinity;
  while (open.length > 0 && (budget.left > 0 || best.cost === Infinity)) {
    // Out of budget with nothing found, the search dives straight to a solution.
    const branch = budget.left > 0 ? takeCheapest(open) : (open.pop() as Branch);
    const { order } = branch;
    if (branch.lowerBound >= best.cost) break;
    const undecided = related.find(([a, b]) => !order.precedes(a, b) && !order.precedes(b, a));
    if (undecided) {
      split(branch, undecided);
      continue;
    }
    const attempt = await relax(search, order, best.cost);
    if (!attempt) continue;
    const lowerBound = Math.max(branch.lowerBound, attempt.lowerBound);
    const pair = pairToDecide(problem, order, attempt);
    if (!pair) {
      consider(attempt);
      unproven = Math.min(unproven, lowerBound);
      continue;
    }
    if (best.cost === Infinity) {
      consider(await relax(search, likelyOrder(order, problem.links, attempt.partOf), Infinity));
    }
    split({ order, lowerBound }, pair);
  }
  const lowerBound = open.reduce((least, branch) => Math.min(least, branch.lowerBound), unproven);
  const fewerMayLeave = Math.floor(lowerBound / anchorPrice) < Math.floor(best.cost / anchorPrice);
  const roomier = fewerMayLeave ? orderForMore(problem, best.partOf) : undefined;
  if (roomier) consider(await relax(search, roomier, best.cost));
  return { ...best, lowerBound: Math.min(lowerBound, best.cost) };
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
