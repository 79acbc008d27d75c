import type { Link, Problem } from '../../src/placement/solver/model.js';
import { seededRandom } from '../../src/placement/solver/random.js';

export function dice(seed: number) {
  const random = seededRandom(seed);
  return { below: (limit: number) => Math.floor(random() * limit), chance: (odds: number) => random() < odds };
}

/** Peels off parts that read nothing left. Written apart from the solver's own cycle check. */
export function isAcyclic<T>(links: readonly { from: number; to: number }[], partOf: ArrayLike<T>) {
  let between = links.map(({ from, to }) => [partOf[from], partOf[to]]).filter(([a, b]) => a !== b);
  while (between.length > 0) {
    const readers = new Set(between.map(([reader]) => reader));
    const left = between.filter(([, read]) => readers.has(read));
    if (left.length === between.length) return false;
    between = left;
  }
  return true;
}

export function* everyAssignment(nodes: number, parts: number) {
  const partOf = new Array(nodes).fill(0);
  for (let count = parts ** nodes; count > 0; count--) {
    yield partOf;
    for (let node = 0; node < nodes && ++partOf[node] === parts; node++) partOf[node] = 0;
  }
}

export const cutWeight = (links: readonly Link[], partOf: ArrayLike<number>) =>
  links.reduce((total, { from, to, weight }) => total + (partOf[from] === partOf[to] ? 0 : weight), 0);

/** The anchors given up and the cost, or `undefined` for an assignment that is not allowed. */
export function judge({ nodes, links, ties, repulsions }: Problem, partOf: ArrayLike<number>) {
  if (nodes.some(({ pin }, node) => pin !== undefined && pin !== partOf[node])) return undefined;
  if (ties.some((tie) => tie.some((node) => partOf[node] !== partOf[tie[0]]))) return undefined;
  if (!isAcyclic(links, partOf)) return undefined;
  const missed = (kind: 'anchors' | 'leanings') =>
    nodes.reduce(
      (total, node, index) =>
        node[kind].reduce(
          (sum, pull) => sum + Math.max(0, pull.part === partOf[index] ? -pull.weight : pull.weight),
          total,
        ),
      0,
    );
  const repelled = repulsions.reduce(
    (total, { from, to, weight }) => total + (partOf[from] === partOf[to] ? weight : 0),
    0,
  );
  return { anchors: missed('anchors'), cost: cutWeight(links, partOf) + missed('leanings') + repelled };
}

export function bestByBruteForce(problem: Problem) {
  let best: ReturnType<typeof judge>;
  for (const partOf of everyAssignment(problem.nodes.length, problem.parts)) {
    const found = judge(problem, partOf);
    if (found && (!best || (found.anchors - best.anchors || found.cost - best.cost) < 0)) best = found;
  }
  return best;
}

export function randomProblem(seed: number, size?: number): Problem {
  const { below, chance } = dice(seed);
  const parts = 2 + below(3);
  const count = size ?? (parts === 4 ? 6 : 6 + below(3));
  const density = (1.5 + below(4)) / count;
  const links: Link[] = [];
  for (let from = 0; from < count; from++) {
    for (let to = 0; to < count; to++) {
      if (to < from ? chance(density) : to > from && !size && chance(0.015))
        links.push({ from, to, weight: chance(0.15) ? 10 : 2 });
    }
  }
  const nodes = Array.from({ length: count }, () => ({
    pin: !size && chance(0.12) ? below(parts) : undefined,
    anchors: chance(0.4) ? [{ part: below(parts), weight: chance(0.2) ? 2 : 1 }] : [],
    leanings: chance(0.4) ? [{ part: below(parts), weight: chance(0.2) ? -5 : 3 }] : [],
  }));
  const pair = () => [below(count), below(count)];
  const ties = chance(0.2) ? [pair()] : [];
  const repulsions = (chance(0.25) ? [pair(), pair()] : []).map(([from, to]) => ({ from, to, weight: 7 }));
  return { parts, nodes, links, ties, repulsions };
}
