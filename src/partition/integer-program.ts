import type { Highs, ModelData } from 'highs';
import { pieceCost } from './cost.js';
import { at } from './digraph.js';
import type { Attempt, Budget, Piece } from './model.js';

type Term = readonly [column: number, factor: number];

class Program {
  offset = 0;
  readonly costs: number[] = [];
  readonly integrality: number[] = [];
  private readonly rowLower: number[] = [];
  private readonly rowUpper: number[] = [];
  private readonly starts = [0];
  private readonly indices: number[] = [];
  private readonly values: number[] = [];

  /** A variable between 0 and 1. */
  column(cost: number, whole: boolean): number {
    this.integrality.push(whole ? 1 : 0);
    return this.costs.push(cost) - 1;
  }

  row(lower: number, terms: readonly Term[], upper: number): void {
    for (const [column, factor] of terms) {
      this.indices.push(column);
      this.values.push(factor);
    }
    this.starts.push(this.indices.length);
    this.rowLower.push(lower);
    this.rowUpper.push(upper);
  }

  data(): ModelData {
    const { offset, costs, rowLower, rowUpper, starts, indices, values } = this;
    const shape = { numCols: costs.length, numRows: rowLower.length };
    return {
      ...shape,
      offset,
      colCost: costs,
      colLower: costs.map(() => 0),
      colUpper: costs.map(() => 1),
      rowLower,
      rowUpper,
      matrix: { ...shape, format: 'csr', starts, indices, values },
      integrality: Int32Array.from(this.integrality),
    };
  }
}

/** `columns[node].get(part)` is 1 when the node is in the part. */
function formulate(
  piece: Piece,
  domains: readonly (readonly number[])[],
): { program: Program; columns: Map<number, number>[] } {
  const program = new Program();
  const columns = piece.nodes.map(({ base, gains }, node) => {
    const costs = at(domains, node).map((part) => base - (gains.get(part) ?? 0));
    const least = Math.min(...costs);
    program.offset += least;
    return new Map(at(domains, node).map((part, index) => [part, program.column(at(costs, index) - least, true)]));
  });
  const inAny = (node: number, wanted: (part: number) => boolean): Term[] =>
    [...at(columns, node)].filter(([part]) => wanted(part)).map(([, column]) => [column, 1]);
  for (const node of columns.keys())
    program.row(
      1,
      inAny(node, () => true),
      1,
    );

  for (const { from, to, weight } of piece.links) {
    program.offset += weight;
    for (const [part, reader] of at(columns, from)) {
      const later = inAny(to, (other) => piece.precedes(part, other));
      const noLater = inAny(from, (other) => other === part || piece.precedes(other, part));
      if (later.length > 0) program.row(-Infinity, [...noLater, ...later], 1);
      const read = at(columns, to).get(part);
      if (read === undefined) continue;
      const both = program.column(-weight, false);
      for (const end of [reader, read])
        program.row(
          -Infinity,
          [
            [both, 1],
            [end, -1],
          ],
          0,
        );
    }
  }
  for (const { from, to, weight } of piece.repulsions) {
    const both = program.column(weight, false);
    for (const part of at(domains, from)) {
      const ends = [from, to].flatMap((node) => inAny(node, (other) => other === part));
      program.row(-Infinity, [...ends, [both, -1]], 1);
    }
  }
  const { balance } = piece;
  for (const part of balance ? piece.parts : []) {
    const terms = balance?.sizes.flatMap((size, node) =>
      inAny(node, (other) => other === part).map(([column]): Term => [column, size]),
    );
    if (balance && terms) program.row(balance.least, terms, balance.most);
  }
  return { program, columns };
}

let loading: Promise<Highs> | undefined;

function loadHighs(): Promise<Highs> {
  // The package's types describe its CommonJS build, whose default export sits one level deeper.
  loading ??= import('highs').then((module) => (module.default as unknown as () => Promise<Highs>)());
  return loading;
}

/** What one simplex iteration costs in steps of the budget, for each row of the program and at least. */
const STEPS_PER_ROW = 2;
const STEPS_PER_ITERATION = 4000;
const STEPS_TO_START = 1_000_000;

/** Solves a piece with HiGHS. `undefined` when it found no solution within the budget. */
export async function solveProgram(
  piece: Piece,
  domains: readonly (readonly number[])[],
  budget: Budget,
): Promise<Attempt | undefined> {
  const highs = await loadHighs();
  const { program, columns } = formulate(piece, domains);
  const data = program.data();
  const stepsPerIteration = STEPS_PER_ITERATION + STEPS_PER_ROW * data.numRows;
  return highs.withModel(data, (model) => {
    // Costs are whole numbers, so a gap under 1 is a proof.
    model.options.set({ output_flag: false, mip_rel_gap: 0, mip_abs_gap: 0.5 });
    const { modelStatus } = model.run({
      [highs.constants.callbackType.mipInterrupt]: (event) => {
        if (Number(event.data.mip_total_lp_iterations ?? 0) * stepsPerIteration > budget.left) event.interrupt();
      },
    });
    const iterations = Math.max(0, Number(model.info.get('simplex_iteration_count')));
    budget.left -= STEPS_TO_START + (iterations + data.numRows / 4) * stepsPerIteration;
    if (!Number.isFinite(model.getObjectiveValue()) || model.info.get('primal_solution_status') !== 2) return undefined;

    const { colValue } = model.getSolution();
    const partOf = Int32Array.from(
      columns,
      (own) => [...own].find(([, column]) => at(colValue, column) > 0.5)?.[0] ?? -1,
    );
    const cost = pieceCost(piece, partOf);
    const bound = Math.ceil(Number(model.info.get('mip_dual_bound')) - 0.01);
    const exact = modelStatus === highs.constants.modelStatus.optimal && bound >= cost;
    return { partOf, lowerBound: Math.max(0, Math.min(bound, cost)), exact };
  });
}
