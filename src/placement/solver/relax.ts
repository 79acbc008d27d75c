import { at, sum } from '../../base/collections.js';
import { anchorsLeaving, settleAnchors } from './anchors.js';
import { pieceCost } from './cost.js';
import type { Successors } from './digraph.js';
import { eliminate } from './eliminate.js';
import { solveProgram } from './integer-program.js';
import type { Attempt, Budget, Piece, Problem } from './model.js';
import { improve } from './multilevel.js';
import { FEW_PARTS, type Order, pairOnCycle } from './order.js';
import { cutIntoPieces, domainsOf } from './pieces.js';

/** How hard to try. Tests and benchmarks lower or raise these to reach one method alone. */
export interface Effort {
  /** Steps for the whole search. */
  readonly steps: number;
  /** Cells in one table of the dynamic program. */
  readonly largestTable: number;
  /** Nodes and links, times parts, in a piece given to HiGHS. */
  readonly largestProgram: number;
}

export interface Search {
  /** Contracted. */
  readonly problem: Problem;
  readonly reads: Successors;
  readonly anchorPrice: number;
  readonly effort: Effort;
  readonly budget: Budget;
}

const CELLS_IN_ALL = 20_000_000;
/** A gap this small, for each node and link, is not worth shrinking the graph for. */
const NEAR_ENOUGH = 0.005;
const STEPS_TO_SETTLE = 30;
const STEPS_PER_ELEMENT = 300;
const STEPS_TO_IMPROVE = 3000;

function elementsOf({ nodes, links, repulsions }: Piece | Problem): number {
  return nodes.length + links.length + repulsions.length;
}

/** Each node where it would be best off alone. */
function greedily(piece: Piece): Attempt {
  const bests = piece.nodes.map(({ gains }) =>
    [...gains].reduce((best, next) => (next[1] > best[1] ? next : best), [at(piece.parts, 0), 0]),
  );
  const lowerBound = sum(piece.nodes, (node) => node.base) - sum(bests, ([, gain]) => gain);
  return { partOf: Int32Array.from(bests, ([part]) => part), lowerBound, exact: false };
}

function firstAttempt(piece: Piece, { problem, effort, budget }: Search): Attempt {
  const cellsEach = Math.max(256, CELLS_IN_ALL / elementsOf(problem));
  const pairs = piece.links.length + piece.repulsions.length;
  const cells = piece.parts.length * (piece.nodes.length + pairs * piece.parts.length);
  if (cells > 2 * cellsEach * elementsOf(piece) && cells > CELLS_IN_ALL / 100) return greedily(piece);
  return eliminate(piece, domainsOf(piece), Math.min(effort.largestTable, cellsEach), budget);
}

async function secondAttempt(piece: Piece, first: Attempt, wholeOrder: boolean, search: Search): Promise<Attempt> {
  const { effort, budget } = search;
  let { partOf, lowerBound } = first;
  let cost = Infinity;
  if (wholeOrder) {
    budget.left -= STEPS_TO_IMPROVE * elementsOf(piece);
    ({ partOf, cost } = improve(piece, [partOf], lowerBound + NEAR_ENOUGH * elementsOf(piece)));
  }
  if (cost > lowerBound && budget.left > 0 && elementsOf(piece) * piece.parts.length <= effort.largestProgram) {
    const solved = await solveProgram(piece, domainsOf(piece), cost, budget);
    lowerBound = Math.max(lowerBound, solved.lowerBound);
    // Under a partial order, only the best solution is known to be of use.
    const usable = solved.partOf && pieceCost(piece, solved.partOf) <= (wholeOrder ? cost - 1 : lowerBound);
    if (solved.partOf && usable) [partOf, cost] = [solved.partOf, pieceCost(piece, solved.partOf)];
  }
  return { partOf, lowerBound: Math.min(lowerBound, cost), exact: cost <= lowerBound };
}

/** A quick bound for every way to complete `order`: the price of the anchors that must leave. */
export function anchorBound({ problem, reads, anchorPrice, budget }: Search, order: Order): number {
  budget.left -= (STEPS_TO_SETTLE + problem.parts / 16) * elementsOf(problem);
  return anchorsLeaving(problem.nodes, reads, order) * anchorPrice;
}

/**
 * The best solution that respects what `order` has decided, and a bound for every way to complete that order.
 * Under a whole order the solution is acyclic. `undefined` when none can cost less than `cutoff`.
 */
export async function relax(search: Search, order: Order, cutoff: number): Promise<Attempt | undefined> {
  const { problem, reads, anchorPrice, budget } = search;
  budget.left -= (STEPS_PER_ELEMENT + problem.parts / 16) * elementsOf(problem);
  const partOf = settleAnchors(problem.nodes, reads, order);
  const { settled, pieces } = cutIntoPieces(problem, partOf, order, anchorPrice);
  const attempts = pieces.map(({ piece }) => firstAttempt(piece, search));
  let lowerBound = settled + sum(attempts, (attempt) => attempt.lowerBound);
  // With few parts every pair that matters is decided by now, so `order.sequence` is as good as a whole order.
  const wholeOrder = problem.parts <= FEW_PARTS || order.openPair() === undefined;
  const adopt = (members: readonly number[], attempt: Attempt): void => {
    for (const [local, node] of members.entries()) partOf[node] = at(attempt.partOf, local);
  };
  let exact = attempts.every((attempt) => attempt.exact);
  for (const [index, { members }] of pieces.entries()) adopt(members, at(attempts, index));
  // A branch that is about to be split is not worth solving to the end.
  const willSplit = !exact && !wholeOrder && pairOnCycle(order, problem.links, partOf).pair !== undefined;
  if (exact || willSplit) return lowerBound < cutoff ? { partOf, lowerBound, exact } : undefined;

  exact = true;
  for (const [index, { piece, members }] of pieces.entries()) {
    if (lowerBound >= cutoff) return undefined;
    const first = at(attempts, index);
    const best = first.exact ? first : await secondAttempt(piece, first, wholeOrder, search);
    lowerBound += best.lowerBound - first.lowerBound;
    exact &&= best.exact;
    adopt(members, best);
  }
  return lowerBound < cutoff ? { partOf, lowerBound, exact } : undefined;
}
