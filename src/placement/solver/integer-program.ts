import type { Highs, Model, ModelData } from 'highs';
import { at } from '../../base/collections.js';
import type { Budget, Piece } from './model.js';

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
  if (piece.balance) {
    const { sizes, least, most } = piece.balance;
    for (const part of piece.parts) {
      const terms = sizes.flatMap((size, node) =>
        inAny(node, (other) => other === part).map(([column]): Term => [column, size]),
      );
      program.row(least, terms, most);
    }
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
const STEPS_PER_ROW = 0.5;
const STEPS_PER_ITERATION = 1500;
const STEPS_TO_START = 1_000_000;
const BRANCHING_FACTOR = 4;
const FEASIBLE = 2;

/** The parts that the model's solution stands for, if it is whole. */
function wholeSolution(model: Model, columns: readonly ReadonlyMap<number, number>[]): Int32Array | undefined {
  if (model.info.get('primal_solution_status') !== FEASIBLE) return undefined;
  const { colValue } = model.getSolution();
  const partOf = Int32Array.from(
    columns,
    (own) => [...own].find(([, column]) => at(colValue, column) > 0.999)?.[0] ?? -1,
  );
  return partOf.includes(-1) ? undefined : partOf;
}

export interface Answer {
  /** Absent when none was found within the budget, or none could beat `known`. */
  readonly partOf?: Int32Array | undefined;
  readonly lowerBound: number;
}

/** Solves a piece with HiGHS. `known` is the cost of a solution already in hand. */
export async function solveProgram(
  piece: Piece,
  domains: readonly (readonly number[])[],
  known: number,
  budget: Budget,
): Promise<Answer> {
  const highs = await loadHighs();
  const { program, columns } = formulate(piece, domains);
  const data = program.data();
  const run = (source: ModelData): Answer =>
    highs.withModel(source, (model) => {
      const branching = source.integrality !== undefined;
      const stepsPerIteration =
        (STEPS_PER_ITERATION + STEPS_PER_ROW * data.numRows) * (branching ? BRANCHING_FACTOR : 1);
      const iterationsLeft = Math.min(2 ** 30, Math.max(1, Math.floor(budget.left / stepsPerIteration)));
      // Costs are whole numbers, so a gap under 1 is a proof.
      model.options.set({ output_flag: false, mip_rel_gap: 0, mip_abs_gap: 0.5 });
      if (!branching) model.options.set({ simplex_iteration_limit: iterationsLeft });
      const { modelStatus } = model.run({
        [highs.constants.callbackType.mipInterrupt]: (event) => {
          if (Number(event.data.mip_total_lp_iterations ?? 0) > iterationsLeft) event.interrupt();
        },
      });
      const iterations = Math.max(0, Number(model.info.get('simplex_iteration_count')));
      budget.left -= STEPS_TO_START + (iterations + data.numRows / 4) * stepsPerIteration;
      if (!branching && modelStatus !== highs.constants.modelStatus.optimal) return { lowerBound: 0 };
      const bound = branching ? Number(model.info.get('mip_dual_bound')) : model.getObjectiveValue();
      return {
        partOf: wholeSolution(model, columns),
        lowerBound: Number.isFinite(bound) ? Math.max(0, Math.ceil(bound - 0.01)) : 0,
      };
    });
  // Without balance the relaxation nearly always comes out whole, at a fraction of the cost of branching.
  const relaxed: Answer = piece.balance ? { lowerBound: 0 } : run(data);
  if (relaxed.partOf || relaxed.lowerBound >= known || budget.left <= 0) return relaxed;
  const whole = run({ ...data, integrality: Int32Array.from(program.integrality) });
  return { ...whole, lowerBound: Math.max(whole.lowerBound, relaxed.lowerBound) };
}
