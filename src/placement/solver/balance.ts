import { at, filled, sum } from '../../base/collections.js';
import { pieceCost } from './cost.js';
import { stronglyConnected } from './digraph.js';
import { solveProgram } from './integer-program.js';
import type { Balance, Link, Piece, PieceNode, Solution } from './model.js';
import { clustersOf, improve, levelsOf } from './multilevel.js';
import { domainsOf } from './pieces.js';
import { seededRandom } from './random.js';
import type { Cluster, Neighbour } from './refine.js';

const FREE_NODE: PieceNode = { base: 0, gains: new Map(), reads: [], readBy: [] };
/** Nodes times parts. Balance makes the integer program far harder than pins do. */
const LARGEST_PROGRAM = 60;
/** Small graphs get many starts, of which the better are refined. */
const MOST_TRIES = 24;
const ELEMENTS_TO_TRY = 45_000;
const PROGRAM_STEPS = 20_000_000;

function positionsIn(line: readonly number[]): Int32Array {
  const position = new Int32Array(line.length);
  for (const [index, node] of line.entries()) position[node] = index;
  return position;
}

/** All nodes, dependencies first, with those that belong together side by side. */
function lineUp(clusters: readonly Cluster[], random: () => number): number[] {
  const levels = levelsOf(clusters, new Int32Array(clusters.length), Infinity, random);
  const turn = at(levels, levels.length - 1).clusters.map(random);
  let nodes = [...turn.keys()].sort((a, b) => at(turn, a) - at(turn, b));
  for (let depth = levels.length - 1; depth > 0; depth--) {
    const { holderOf } = at(levels, depth);
    const members = nodes.map((): number[] => []);
    for (const [node, holder] of holderOf.entries()) at(members, holder).push(node);
    // Within a cluster, the members that are read more than they read go first.
    const reading = at(levels, depth - 1).clusters.map(({ reads, readers }, member) => {
      const inside = ({ node, weight }: Neighbour): number => (holderOf[node] === holderOf[member] ? weight : 0);
      return sum(reads, inside) - sum(readers, inside);
    });
    nodes = nodes.flatMap((holder) => at(members, holder).sort((a, b) => at(reading, a) - at(reading, b)));
  }
  const position = positionsIn(nodes);
  const { groups } = stronglyConnected(
    nodes.map((node) => at(clusters, node).reads.map((read) => at(position, read.node))),
  );
  return groups.flat().map((index) => at(nodes, index));
}

/** Cuts a line of nodes into stretches, none empty. Each ends where the fewest links pass, of the places that fit. */
function stretches(
  line: readonly number[],
  links: readonly Link[],
  { sizes, least, most }: Balance,
  parts: number,
): Int32Array {
  const position = positionsIn(line);
  const opening = new Float64Array(line.length);
  for (const { from, to, weight } of links) {
    opening[at(position, to)] = at(opening, at(position, to)) + weight;
    opening[at(position, from)] = at(opening, at(position, from)) - weight;
  }
  const partOf = new Int32Array(line.length).fill(parts - 1);
  const largest = sizes.reduce((size, next) => Math.max(size, next), 0);
  let left = sum(sizes, (size) => size);
  for (let part = 0, start = 0; part < parts - 1; part++) {
    const others = parts - 1 - part;
    let best = { end: start, load: 0, misfit: Infinity, passing: 0 };
    for (let end = start, load = 0, passing = 0; end < line.length - others && load <= most; end++) {
      load += at(sizes, at(line, end));
      passing += at(opening, end);
      // The stretches to come are left some slack, since nodes cannot be cut to fit.
      const rest = (left - load) / others;
      const slack = others > 1 ? Math.min((most - least) / 8, largest / 2) : 0;
      const misfit =
        Math.max(0, least - load, load - most) + others * Math.max(0, least + slack - rest, rest - most + slack);
      if ((misfit - best.misfit || passing - best.passing) < 0) best = { end, load, misfit, passing };
    }
    while (start <= best.end) partOf[at(line, start++)] = part;
    left -= best.load;
  }
  return partOf;
}

/**
 * Cuts nodes into parts of bounded size, each reading only earlier ones, at the least cost found.
 * Links must point to earlier nodes. The result misses the bounds when no cut within them was found.
 */
export async function solveBalanced(links: readonly Link[], balance: Balance, parts: number): Promise<Solution> {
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
  const tries = Math.max(1, Math.min(MOST_TRIES, Math.round(ELEMENTS_TO_TRY / (clusters.length + links.length))));
  const guesses = filled(tries, () => stretches(lineUp(clusters, random), links, balance, parts))
    .map((guess) => ({ guess, cost: pieceCost(piece, guess) }))
    .sort((a, b) => a.cost - b.cost)
    .slice(0, Math.ceil(tries / 2.5))
    .map(({ guess }) => guess);
  const found = improve(piece, guesses, 0);
  let best = { partOf: found.partOf, cost: found.cost, fits: found.excess === 0 };
  let lowerBound = 0;
  if ((best.cost > 0 || !best.fits) && clusters.length * parts <= LARGEST_PROGRAM) {
    const solved = await solveProgram(piece, domainsOf(piece), Infinity, { left: PROGRAM_STEPS });
    const cost = solved.partOf ? pieceCost(piece, solved.partOf) : Infinity;
    if (solved.partOf && (cost < best.cost || !best.fits)) best = { partOf: solved.partOf, cost, fits: true };
    lowerBound = Math.min(solved.lowerBound, best.cost);
  }
  return { partOf: best.partOf, cost: best.cost, lowerBound, optimal: best.fits && lowerBound === best.cost };
}
