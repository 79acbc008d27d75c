import { sum } from '../util/collections.js';
import { seededRandom } from './coarsen.js';
import { pieceCost } from './cost.js';
import { at, filled, stronglyConnected } from './digraph.js';
import { solveProgram } from './integer-program.js';
import type { Balance, Link, Piece, PieceNode, Solution } from './model.js';
import { clustersOf, improve, levelsOf } from './multilevel.js';
import { domainsOf } from './pieces.js';
import type { Cluster } from './refine.js';

const FREE_NODE: PieceNode = { base: 0, gains: new Map(), reads: [], readBy: [] };
/** Nodes times parts. Balance makes the integer program far harder than pins do. */
const LARGEST_PROGRAM = 60;
const PROGRAM_STEPS = 20_000_000;

/** All nodes, dependencies first, with those that belong together side by side. */
function lineUp(clusters: readonly Cluster[], largest: number, random: () => number): number[] {
  const levels = levelsOf(clusters, new Int32Array(clusters.length), largest, random).slice(1);
  const turn = (levels.at(-1)?.clusters ?? clusters).map(random);
  let nodes = [...turn.keys()].sort((a, b) => at(turn, a) - at(turn, b));
  for (const level of levels.toReversed()) {
    const members = level.clusters.map((): number[] => []);
    for (const [node, holder] of level.holderOf.entries()) at(members, holder).push(node);
    nodes = nodes.flatMap((holder) => at(members, holder));
  }
  const position = new Int32Array(nodes.length);
  for (const [index, node] of nodes.entries()) position[node] = index;
  const { groups } = stronglyConnected(
    nodes.map((node) => at(clusters, node).reads.map((read) => at(position, read.node))),
  );
  return groups.flat().map((index) => at(nodes, index));
}

/** Cuts a line of nodes into even stretches, leaving none empty. */
function stretches(line: readonly number[], { sizes, most }: Balance, parts: number): Int32Array {
  const partOf = new Int32Array(line.length);
  let left = sum(sizes, (size) => size);
  let [part, load] = [0, 0];
  for (const [index, node] of line.entries()) {
    const size = at(sizes, node);
    const full = load + size > most || load + size / 2 > left / (parts - part) || line.length - index < parts - part;
    if (full && load > 0 && part < parts - 1) [part, left, load] = [part + 1, left - load, 0];
    partOf[node] = part;
    load += size;
  }
  return partOf;
}

/**
 * Cuts nodes into parts of bounded size, each reading only earlier ones, at the least cost found.
 * Links must point to earlier nodes. `fits` is false when no cut within the bounds was found.
 */
export async function solveBalanced(
  links: readonly Link[],
  balance: Balance,
  parts: number,
): Promise<Solution & { fits: boolean }> {
  const piece: Piece = {
    parts: filled(parts, (part) => part),
    precedes: (first, second) => first < second,
    nodes: balance.sizes.map(() => FREE_NODE),
    links,
    repulsions: [],
    balance,
  };
  const clusters = clustersOf(piece);
  const random = seededRandom(1);
  const tries = Math.max(1, Math.min(16, Math.floor(20_000 / (clusters.length + links.length))));
  const wishes = filled(tries, () => stretches(lineUp(clusters, balance.most / 2, random), balance, parts));
  const found = improve(piece, wishes, 2);
  let best = { partOf: found.partOf, cost: found.cost, fits: found.excess === 0 };
  let lowerBound = 0;
  if ((best.cost > 0 || !best.fits) && clusters.length * parts <= LARGEST_PROGRAM) {
    const solved = await solveProgram(piece, domainsOf(piece), { left: PROGRAM_STEPS });
    const cost = solved ? pieceCost(piece, solved.partOf) : Infinity;
    if (solved && (cost < best.cost || !best.fits)) best = { partOf: solved.partOf, cost, fits: true };
    lowerBound = solved?.lowerBound ?? 0;
  }
  return { ...best, lowerBound, optimal: best.fits && lowerBound === best.cost };
}
