import { describe, expect, test } from 'vitest';
import { solveBalanced } from '../../src/placement/solver/balance.js';
import { solveProgram } from '../../src/placement/solver/integer-program.js';
import { domainsOf } from '../../src/placement/solver/pieces.js';
import { solve, USUAL_EFFORT } from '../../src/placement/solver/solve.js';
import { bestByBruteForce, cutWeight, dice, everyAssignment, isAcyclic, judge, randomProblem } from './brute-force.js';

const cases = Array.from({ length: 400 }, (_, seed) => {
  const problem = randomProblem(seed);
  return { seed, problem, best: bestByBruteForce(problem) };
}).filter(({ best }) => best);

describe('against every acyclic assignment of seeded random graphs', () => {
  test('the cases include anchors that must leave', () => {
    expect(cases.length).toBeGreaterThan(300);
    expect(cases.filter(({ best }) => best.anchors > 0).length).toBeGreaterThan(80);
  });

  test.each([
    ['the usual effort', USUAL_EFFORT],
    ['HiGHS, with tables too small to prove anything', { steps: Infinity, largestTable: 1, largestProgram: Infinity }],
  ])('%s finds the minimum and proves it', async (_, effort) => {
    for (const { seed, problem, best } of cases) {
      const { partOf, ...claims } = await solve(problem, effort);
      expect(judge(problem, partOf), `seed ${seed}`).toEqual(best);
      expect(claims, `seed ${seed}`).toEqual({ cost: best.cost, lowerBound: best.cost, optimal: true });
    }
  });

  test.each([
    ['the heuristic alone', { steps: Infinity, largestTable: 1, largestProgram: 0 }],
    ['no budget at all', { steps: 0, largestTable: 1, largestProgram: 0 }],
  ])('%s stays acyclic and claims no more than is true', async (_, effort) => {
    let unproven = 0;
    for (const { seed, problem, best } of cases) {
      const { partOf, cost, lowerBound, optimal } = await solve(problem, effort);
      const found = judge(problem, partOf);
      expect(found?.cost, `seed ${seed}`).toBe(cost);
      expect(lowerBound, `seed ${seed}`).toBeLessThanOrEqual(best.cost);
      if (optimal) expect(found, `seed ${seed}`).toEqual(best);
      else unproven++;
    }
    expect(unproven).toBeGreaterThan(0);
  });
});

test('on graphs too large to enumerate, the dynamic program and HiGHS agree', async () => {
  for (let seed = 0; seed < 12; seed++) {
    const problem = randomProblem(seed, 40);
    const tables = await solve(problem, { steps: Infinity, largestTable: 1e6, largestProgram: 0 });
    const highs = await solve(problem, { steps: Infinity, largestTable: 1, largestProgram: Infinity });
    expect(highs.optimal).toBe(true);
    expect(tables.lowerBound).toBeLessThanOrEqual(highs.cost);
    if (tables.optimal) expect(judge(problem, tables.partOf)).toEqual(judge(problem, highs.partOf));
  }
});

test('a chain of 30,000 nodes is cut at its one light link', async () => {
  const count = 30_000;
  const nodes = Array.from({ length: count }, (_, node) => ({
    pin: node === 0 ? 0 : node === count - 1 ? 1 : undefined,
    anchors: [],
    leanings: [],
  }));
  const links = nodes.slice(1).map((_, to) => ({ from: to + 1, to, weight: to === 12_345 ? 1 : 2 }));
  const { partOf, cost, optimal } = await solve({ parts: 2, nodes, links, ties: [], repulsions: [] });
  expect({ cost, optimal, first: partOf.indexOf(1) }).toEqual({ cost: 1, optimal: true, first: 12_346 });
});

describe('balanced parts', () => {
  test('small graphs get the least cut that fits', async () => {
    for (let seed = 0; seed < 20; seed++) {
      const { below, chance } = dice(seed);
      const sizes = Array.from({ length: 8 }, () => 1 + below(3));
      const links = sizes.flatMap((_, from) =>
        sizes.flatMap((_, to) => (to < from && chance(0.3) ? [{ from, to, weight: 2 }] : [])),
      );
      const most = Math.ceil(sizes.reduce((a, b) => a + b) / 3) + 2;
      const fits = (partOf) =>
        [0, 1, 2]
          .map((part) => sizes.reduce((load, size, node) => load + (partOf[node] === part ? size : 0), 0))
          .every((load) => load >= 2 && load <= most);
      let best = Infinity;
      for (const partOf of everyAssignment(8, 3))
        if (fits(partOf) && isAcyclic(links, partOf)) best = Math.min(best, cutWeight(links, partOf));

      const found = await solveBalanced(links, { sizes, least: 2, most }, 3);
      expect(fits(found.partOf) && isAcyclic(links, found.partOf)).toBe(true);
      expect([found.cost, found.optimal], `seed ${seed}`).toEqual([best, true]);
    }
  });

  test('HiGHS stops at its budget, at the same point every time, with a true bound', async () => {
    const { chance } = dice(3);
    const sizes = Array(28).fill(1);
    const links = sizes.flatMap((_, from) =>
      sizes.flatMap((_, to) => (to < from && chance(0.25) ? [{ from, to, weight: 1 }] : [])),
    );
    const nodes = sizes.map(() => ({ base: 0, gains: new Map(), reads: [], readBy: [] }));
    const balance = { sizes, least: 6, most: 8 };
    const piece = { parts: [0, 1, 2, 3], precedes: (a, b) => a < b, nodes, links, repulsions: [], balance };
    const attempt = () => solveProgram(piece, domainsOf(piece), Infinity, { left: 1000 });
    const first = await attempt();
    expect(await attempt()).toEqual(first);
    expect(first.lowerBound).toBeLessThan((await solveBalanced(links, balance, 4)).cost);
  });

  test('planted groups are found in a shuffled graph', async () => {
    const { below } = dice(7);
    const groupOf = Array.from({ length: 600 }, (_, node) => (node < 4 ? node : below(4)));
    const links = groupOf.flatMap((group, from) => {
      const earlier = [...groupOf.keys()].filter((node) => node < from && groupOf[node] === group);
      return earlier.length === 0 ? [] : [0, 1, 2].map(() => ({ from, to: earlier[below(earlier.length)], weight: 1 }));
    });
    links.push({ from: 1, to: 0, weight: 1 }, { from: 2, to: 1, weight: 1 }, { from: 3, to: 2, weight: 1 });
    const found = await solveBalanced(links, { sizes: groupOf.map(() => 1), least: 105, most: 180 }, 4);
    expect(found.cost).toBe(3);
    expect(found.partOf.join('')).toBe(groupOf.join(''));
  });
});
