import { renderTemplate } from '../../base/templates.js';
import type { Monolith } from '../../estate/monolith.js';
import { readBy } from '../../estate/repository/marks.js';
import { formatHcl } from '../../terraform/hcl/format.js';
import type { BackendSplit } from '../backends/split.js';
import type { WireLocal } from '../layout/rewire.js';
import { consumersOf, type Wire } from '../layout/wires.js';
import type { DividedCode } from '../model.js';

/** A variable that an orchestrator fills from another root's output. */
export interface WireInput {
  readonly variable: string;
  readonly component: string;
  readonly output: string;
  /** It receives the output's JSON, as a string. */
  readonly json: boolean;
}

/** How a root declares what it reads from the others. */
export interface Reads {
  /** The stem of the file's name. */
  readonly file: string;
  blocks(): readonly string[];
  readonly remoteStates: readonly { readonly name: string; readonly component: string }[];
  readonly inputs?: readonly WireInput[];
}

/** The code at both ends of a split's wires. */
export interface Connections {
  /** The text of a producer's `exports.tf`. */
  publish(wires: readonly Wire[]): string;
  /** The expression by which a consumer reads a wire. */
  read(wire: Wire): string;
  /** The same through no local, for where a loop's variable hides them. */
  readInPlace?(wire: Wire): string;
  declareReads(wires: readonly Wire[], reader: string): Reads;
}

/** The part of a wiring that shapes the roots' code. */
export interface Connector {
  /** A tool runs the engine in a copy of each root, where some paths lead elsewhere. */
  readonly runsInCopy: boolean;
  /** Changes the wires, or what the roots hold, to suit this way of carrying values. */
  prepare?(code: DividedCode, monolith: Monolith): DividedCode;
  connect(code: DividedCode, backends: BackendSplit): Connections;
}

export function renderReads(blocks: readonly string[], locals: readonly WireLocal[]): string {
  const marked = locals.filter(({ restoresMarks }) => restoresMarks);
  const hidden = locals.filter(({ restoresMarks, merges }) => !restoresMarks && !merges);
  const merged = locals.filter(({ merges }) => merges);
  return formatHcl(renderTemplate('split/roots/reads.tf', { blocks: blocks.join('\n'), marked, hidden, merged }));
}

/** The output that the other roots read, and the step from it to the value. One that is null would not be stored. */
export function outputRead({ output, wrapper, shape }: Wire): { output: string; step: string } {
  return { output: wrapper ?? output, step: shape.nullable ? '.value' : '' };
}

export function renderOutputs(wires: readonly Wire[]): string {
  const outputs = wires.flatMap((wire) => {
    const { code, sensitive, wrapper, shape } = wire;
    const read = {
      name: outputRead(wire).output,
      description: readBy(consumersOf(wire)),
      code: shape.nullable ? `{ value = ${code} }` : code,
      wrapped: shape.nullable,
      sensitive,
    };
    if (!wrapper) return [read];
    return [{ name: wire.output, description: 'The plain value, absent while it is null.', code, sensitive }, read];
  });
  return formatHcl(renderTemplate('split/roots/exports.tf', { outputs }));
}
