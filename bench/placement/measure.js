// Runs one method on one graph and prints its figures. A process each, so that no method finds the code warm.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UndirectedGraph } from 'graphology';
import louvain from 'graphology-communities-louvain';
import { unitGraphOf } from '../../dist/estate/graph/unit-graph.js';
import { NO_RULES } from '../../dist/estate/rules/model.js';
import { loadMonolith } from '../../dist/io/monolith.js';
import { costOf } from '../../dist/placement/objective.js';
import { place, propose } from '../../dist/placement/place.js';
import { seededRandom } from '../../dist/placement/solver/random.js';
import { solve } from '../../dist/placement/solver/solve.js';
import { problemOf } from '../../dist/placement/solver-problem.js';
import { applyOrder, cutOf, groupByType } from '../../dist/placement/summary.js';
import { catalogWith } from '../../dist/terraform/catalog/catalog.js';
import { generateEstate } from './estate.js';

const PARTS = 4;
const { method, directory, size, tangle } = JSON.parse(process.argv[2]);
const estate = directory ? (await loadMonolith({ directory, state: false })).estate : generateEstate(size, 1, tangle);
// Of a copy, so that our methods pay for building their own graph.
const graph = unitGraphOf({ ...estate });
const sizes = estate.units.map(
  ({ instances, types }) => instances || [...types.values()].reduce((a, b) => a + b, 0) || 1,
);

async function ours(rules) {
  const { units, cost, optimal } = await place(estate, { ...NO_RULES, ...rules });
  return { components: estate.units.map(({ address }) => units.get(address).component), cost, optimal };
}

function undirected() {
  const links = new UndirectedGraph();
  for (const unit of estate.units.keys()) links.addNode(unit);
  for (const { from, to } of graph.arcs) links.mergeEdge(from, to);
  return links;
}

const METHODS = {
  layer: () => ours({}),
  service: () => ours({ by: 'service' }),
  cluster: () => ours({ by: 'cluster', parts: PARTS }),
  type: () => ({ components: groupByType({ graph, catalog: catalogWith([]) }) }),
  louvain() {
    const communities = louvain(undirected(), { rng: seededRandom(1) });
    return { components: estate.units.map((_, unit) => String(communities[unit])) };
  },
  metis() {
    const links = undirected();
    const lines = sizes.map((weight, unit) =>
      [weight, ...links.neighbors(unit).map((other) => Number(other) + 1)].join(' '),
    );
    const folder = mkdtempSync(join(tmpdir(), 'statesplit-metis-'));
    try {
      writeFileSync(join(folder, 'graph'), [`${links.order} ${links.size} 010`, ...lines, ''].join('\n'));
      // The same slack as --by cluster: 1.2 times an even share.
      const log = execFileSync('gpmetis', ['-ufactor=200', '-seed=1', 'graph', String(PARTS)], {
        cwd: folder,
        encoding: 'utf8',
      });
      const components = readFileSync(join(folder, `graph.part.${PARTS}`), 'utf8')
        .trim()
        .split('\n');
      return { components, seconds: Number(/Partitioning:\s*([\d.]+)/.exec(log)[1]) };
    } finally {
      rmSync(folder, { recursive: true });
    }
  },
  /** The problem that `layer` solves, with no budget. */
  async exact() {
    const { given, objective } = (await propose(estate, NO_RULES)).decision;
    const { problem, names } = problemOf(given, objective);
    const { partOf, optimal } = await solve(problem, { steps: Infinity, largestTable: 1000, largestProgram: Infinity });
    const components = Array.from(partOf, (part) => names[part]);
    return { components, cost: costOf({ given, objective, components }), optimal };
  },
};

const start = process.cpuUsage();
const { components, ...claims } = await METHODS[method]();
const { user, system } = process.cpuUsage(start);

const loads = new Map();
for (const [unit, name] of components.entries()) loads.set(name, (loads.get(name) ?? 0) + sizes[unit]);
console.log(
  JSON.stringify({
    units: estate.units.length,
    edges: estate.edges.length,
    parts: loads.size,
    cut: cutOf(graph, components).crossEdges,
    largest: Math.max(...loads.values()) / sizes.reduce((a, b) => a + b),
    cyclic: applyOrder(graph, components).some((group) => group.length > 1),
    seconds: (user + system) / 1e6,
    ...claims,
  }),
);
