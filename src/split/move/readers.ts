// Points every read of an output that has left the source at its new home.
import { unique } from '../../base/collections.js';
import { listed } from '../../base/quote.js';
import type { StateRead } from '../../estate/repository/model.js';
import { indexReferences, usesOf } from '../../estate/repository/output-uses.js';
import { nameOf } from '../../terraform/address/subject.js';
import { repetitionOf } from '../../terraform/config/merge.js';
import { replaceCode } from '../../terraform/hcl/edit.js';
import { whereIs } from '../../terraform/hcl/position.js';
import { printStep } from '../../terraform/hcl/print.js';
import { isHiddenAt } from '../../terraform/references/references.js';
import type { Draft } from './draft.js';
import type { Drafts } from './drafts.js';
import { blockReading, readsFileOf } from './reading.js';
import { type Arrival, newHomeOf } from './transfer.js';

export interface DraftRead extends Pick<StateRead, 'address' | 'uses' | 'wholeUses'> {
  /** Absolute. */
  readonly producer: string;
}

/** What a root's own code reads of other roots, as it stands now. */
export function readsIn({ root, reads }: Draft): DraftRead[] {
  const index = indexReferences(reads.size > 0 ? root.files : []);
  return [...reads].flatMap(([address, producer]) => {
    const block = root.readers.get(address);
    const repeated = block !== undefined && /count|for_each/.test(repetitionOf(block));
    return block ? { address, producer, ...usesOf(index, address, { repeated, defaults: [] }) } : [];
  });
}

/** Why a read cannot be pointed elsewhere, and the way out. */
function obstacleOf(read: StateRead, hasLeft: (output: string) => boolean): [string, string] | undefined {
  const uses = read.uses.filter(({ output }) => hasLeft(output));
  if (read.wholeUses.length > 0)
    return ['it takes the outputs as a whole', 'Have it name each output that it needs, as in outputs.NAME, first.'];
  if (uses.length === 0) return undefined;
  if (!read.producer)
    return ['it may mean another root as well', 'Write its config so that it names one state, first.'];
  if (read.reader.unit)
    return [
      'it belongs to a Terragrunt unit',
      'Take that input away for the move, and add it again from the new root.',
    ];
  if (read.module)
    return [
      `it lies inside ${read.module}, and modules are not edited`,
      'Read the state in the root, and pass the value in, first.',
    ];
  if (uses.some(({ span }) => !span))
    return ['it gets one through a function or a loop', 'Have it name the output, as in outputs.NAME, first.'];
  const block = read.reader.config?.root.readers.get(read.address);
  if (block && repetitionOf(block) !== 'single')
    return ['the block has count or for_each', 'Read that output through a block without either, first.'];
  return undefined;
}

export function requireRewirable(drafts: Drafts, left: readonly string[]): void {
  const { source, request } = drafts;
  for (const read of left.length > 0 ? request.repository.reads : []) {
    if (!read.candidates.some(({ directory }) => directory === source.directory)) continue;
    if (read.producer && read.producer.directory !== source.directory) continue;
    const [why, remedy] = obstacleOf(read, (output) => left.includes(output)) ?? [];
    if (!why || !remedy) continue;
    drafts.problems.push({
      code: 'move-reader-fixed',
      where: `${read.reader.path}/${whereIs(read.declared.file, read.declared.block)}`,
      cause: `${source.path} would lose the outputs ${listed(left, 4)}, and ${read.address} cannot be rewired: ${why}.`,
      remedy,
    });
  }
}

/** A destination's own reads are left for `localise`. */
export function redirectReaders(drafts: Drafts, arrivals: readonly Arrival[]): void {
  const { source, request } = drafts;
  const readers = request.repository.reads
    .filter(
      ({ producer, uses }) =>
        producer?.directory === source.directory && uses.some(({ output }) => newHomeOf(arrivals, output)),
    )
    .map(({ reader }) => reader.directory);
  for (const reader of unique(readers).map((directory) => drafts.at(directory))) {
    const named = new Map<string, string>();
    for (const { output, file, span, reference } of readsIn(reader).flatMap((read) =>
      read.producer === source.directory ? read.uses : [],
    )) {
      const home = newHomeOf(arrivals, output);
      if (!home || !span || home.root === reader) continue;
      let code = `${blockReading(drafts, reader, home.root)}.outputs${printStep(home.output)}`;
      if (isHiddenAt(reference, code)) {
        const local = named.get(output) ?? reader.claim(`local.${home.output}`);
        if (!named.has(output)) reader.append(readsFileOf(reader), `locals {\n  ${nameOf(local)} = ${code}\n}\n`);
        named.set(output, local);
        code = local;
      }
      reader.editor.edit(file, replaceCode(file, span, code));
      reader.mustPlan = true;
      drafts.wires.add(`${reader.path} reads ${output} from ${home.root.path} instead of ${source.path}.`);
    }
  }
}
