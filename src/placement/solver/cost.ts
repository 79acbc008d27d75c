import { at, sum } from '../../base/collections.js';
import type { Link, Piece, Problem, Pull } from './model.js';

export function missed(pulls: readonly Pull[], part: number): number {
  return sum(pulls, (pull) => Math.max(0, pull.part === part ? -pull.weight : pull.weight));
}

function pairCost(
  { links, repulsions }: { links: readonly Link[]; repulsions: readonly Link[] },
  partOf: ArrayLike<number>,
): number {
  return (
    sum(links, ({ from, to, weight }) => (partOf[from] === partOf[to] ? 0 : weight)) +
    sum(repulsions, ({ from, to, weight }) => (partOf[from] === partOf[to] ? weight : 0))
  );
}

/** The cost, with `anchorPrice` for each unit of anchor weight given up. */
export function problemCost(problem: Problem, partOf: ArrayLike<number>, anchorPrice: number): number {
  let cost = pairCost(problem, partOf);
  problem.nodes.forEach(({ anchors, leanings }, node) => {
    cost += missed(anchors, at(partOf, node)) * anchorPrice + missed(leanings, at(partOf, node));
  });
  return cost;
}

export function pieceCost(piece: Piece, partOf: ArrayLike<number>): number {
  let cost = pairCost(piece, partOf);
  piece.nodes.forEach(({ base, gains }, node) => {
    cost += base - (gains.get(at(partOf, node)) ?? 0);
  });
  return cost;
}

/** A price above all other costs together, so that no saving pays for an anchor. */
export function anchorPriceOf({ nodes, links, repulsions }: Problem): number {
  return (
    1 + sum([...links, ...repulsions, ...nodes.flatMap((node) => node.leanings)], ({ weight }) => Math.abs(weight))
  );
}
