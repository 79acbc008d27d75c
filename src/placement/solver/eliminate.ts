import { at, filled } from '../../base/collections.js';
import type { Attempt, Budget, Link, Piece } from './model.js';

type Domains = readonly (readonly number[])[];

/** A cost for each combination of its nodes' choices. The first node varies fastest, and goes first. */
interface Table {
  readonly scope: readonly number[];
  readonly costs: Float64Array;
}

const WIDEST_FILL = 8;

/** Nodes with the fewest neighbours first, counting the neighbours that removing others brings together. */
function eliminationOrder(domains: Domains, pairs: readonly Link[]): number[] {
  const neighbours = domains.map(() => new Set<number>());
  for (const { from, to } of pairs) {
    if (at(domains, from).length < 2 || at(domains, to).length < 2) continue;
    at(neighbours, from).add(to);
    at(neighbours, to).add(from);
  }
  const waiting = new Set(domains.keys());
  const order: number[] = [];
  const byDegree = filled(WIDEST_FILL + 1, (): number[] => []);
  const enqueue = (node: number): void => void byDegree[at(neighbours, node).size]?.push(node);
  waiting.forEach(enqueue);
  for (let degree = 0; degree <= WIDEST_FILL; ) {
    const node = at(byDegree, degree).pop();
    if (node === undefined) degree++;
    if (node === undefined || at(neighbours, node).size !== degree || !waiting.delete(node)) continue;
    order.push(node);
    for (const neighbour of at(neighbours, node)) {
      const around = at(neighbours, neighbour);
      for (const other of at(neighbours, node)) if (other !== neighbour) around.add(other);
      around.delete(node);
      enqueue(neighbour);
    }
    degree = Math.max(0, degree - 1);
  }
  return [...order, ...[...waiting].sort((a, b) => at(neighbours, a).size - at(neighbours, b).size)];
}

/** Adds the tables up and keeps, for each choice of the other nodes, the best choice of `scope[0]`. */
function minimiseFirst(tables: readonly Table[], scope: readonly number[], domains: Domains): Table {
  const sizes = scope.map((node) => at(domains, node).length);
  const total = new Float64Array(sizes.reduce((product, size) => product * size));
  for (const table of tables) {
    const strides = scope.map(() => 0);
    let stride = 1;
    for (const node of table.scope) {
      strides[scope.indexOf(node)] = stride;
      stride *= at(domains, node).length;
    }
    const digits = scope.map(() => 0);
    for (let cell = 0, source = 0; cell < total.length; cell++) {
      total[cell] = (total[cell] as number) + (table.costs[source] as number);
      for (let place = 0; place < digits.length; place++) {
        source += strides[place] as number;
        digits[place] = (digits[place] as number) + 1;
        if (digits[place] !== sizes[place]) break;
        source -= (strides[place] as number) * (sizes[place] as number);
        digits[place] = 0;
      }
    }
  }
  const choices = at(sizes, 0);
  const costs = new Float64Array(total.length / choices).fill(Infinity);
  for (let rest = 0, cell = 0; rest < costs.length; rest++) {
    for (let choice = 0; choice < choices; choice++)
      costs[rest] = Math.min(costs[rest] as number, total[cell++] as number);
  }
  return { scope: scope.slice(1), costs };
}

function pairTables(piece: Piece, domains: Domains, rank: Int32Array): Table[] {
  const tableOf = ({ from, to }: Link, cost: (fromPart: number, toPart: number) => number): Table => {
    const flipped = at(rank, to) < at(rank, from);
    const [first, second] = flipped ? [to, from] : [from, to];
    const costs = new Float64Array(at(domains, first).length * at(domains, second).length);
    let cell = 0;
    for (const b of at(domains, second))
      for (const a of at(domains, first)) costs[cell++] = flipped ? cost(b, a) : cost(a, b);
    const scope = [first, second].filter((node) => at(domains, node).length > 1);
    return { scope: scope.length > 0 ? scope : [first], costs };
  };
  return [
    ...piece.links.map((link) =>
      tableOf(link, (a, b) => (a === b ? 0 : piece.precedes(a, b) ? Infinity : link.weight)),
    ),
    ...piece.repulsions.map((link) => tableOf(link, (a, b) => (a === b ? link.weight : 0))),
  ];
}

/** Packs a node's tables into as few batches as fit `largest` cells each. */
function batchesOf(
  tables: readonly Table[],
  domains: Domains,
  largest: number,
): { tables: Table[]; scope: Set<number> }[] {
  const batches: { tables: Table[]; scope: Set<number>; cells: number }[] = [];
  for (const table of tables.toSorted((a, b) => b.costs.length - a.costs.length)) {
    const cellsWith = ({ scope, cells }: { scope: Set<number>; cells: number }): number =>
      table.scope.reduce((product, node) => (scope.has(node) ? product : product * at(domains, node).length), cells);
    let batch = batches.slice(-8).find((candidate) => cellsWith(candidate) <= Math.max(largest, candidate.cells));
    if (!batch) {
      batch = { tables: [], scope: new Set(), cells: 1 };
      batches.push(batch);
    }
    batch.cells = cellsWith(batch);
    batch.tables.push(table);
    for (const node of table.scope) batch.scope.add(node);
  }
  return batches;
}

/**
 * Dynamic programming: removes one node at a time, leaving its neighbours a table of its best answers to them.
 * Infrastructure is nearly a tree, so the tables stay small and the result is exact. Where a table would pass
 * `largest` cells the node answers in several, which can only understate the cost: the result is then a bound.
 */
export function eliminate(piece: Piece, domains: Domains, largest: number, budget: Budget): Attempt {
  const order = eliminationOrder(domains, [...piece.links, ...piece.repulsions]);
  const rank = new Int32Array(order.length);
  for (const [index, node] of order.entries()) rank[node] = index;
  const tablesOf = piece.nodes.map(({ base, gains }, node): Table[] => [
    { scope: [node], costs: new Float64Array(at(domains, node).map((part) => base - (gains.get(part) ?? 0))) },
  ]);
  for (const table of pairTables(piece, domains, rank)) at(tablesOf, at(table.scope, 0)).push(table);

  let lowerBound = 0;
  let exact = true;
  for (const node of order) {
    const batches = batchesOf(at(tablesOf, node), domains, largest);
    exact &&= batches.length === 1;
    for (const batch of batches) {
      const scope = [...batch.scope].sort((a, b) => at(rank, a) - at(rank, b));
      const answer = minimiseFirst(batch.tables, scope, domains);
      budget.left -= batch.tables.length * (200 + answer.costs.length * at(domains, node).length);
      if (answer.scope.length > 0) at(tablesOf, at(answer.scope, 0)).push(answer);
      else lowerBound += at(answer.costs, 0);
    }
  }

  const chosen = new Int32Array(order.length);
  for (const node of order.reverse()) {
    const costs = at(domains, node).map(() => 0);
    for (const table of at(tablesOf, node)) {
      const offset = table.scope.reduceRight((cell, other) => cell * at(domains, other).length + at(chosen, other), 0);
      for (const choice of costs.keys()) costs[choice] = at(costs, choice) + at(table.costs, offset + choice);
    }
    // Of equally good parts the latest wins, which keeps a helper beside what uses it.
    chosen[node] = costs.lastIndexOf(Math.min(...costs));
  }
  return { partOf: chosen.map((choice, node) => at(at(domains, node), choice)), lowerBound, exact };
}
