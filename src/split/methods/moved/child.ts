import { required, unique } from '../../../base/collections.js';
import type { Diagnostic } from '../../../base/diagnostic.js';
import { nameOf } from '../../../terraform/address/subject.js';
import { replaceCode } from '../../../terraform/hcl/edit.js';
import type { Contents } from '../../layout/contents.js';
import { rewire } from '../../layout/rewire.js';
import { wiresReadBy } from '../../layout/wires.js';
import type { Root } from '../../roots/model.js';
import { type ChildVariable, crossingOrder, type ReadyOutput, replaceAddress, variablesPassedOn } from './interface.js';
import { generatedFile, type Nesting, wireLocals } from './nesting.js';
import { providersOfChild } from './providers.js';

/** A child module, and what its call needs. */
export interface Child extends Pick<Root, 'name' | 'files' | 'after' | 'rewrites'> {
  readonly call: string;
  readonly source: string;
  readonly inputs: readonly ChildVariable[];
  readonly providers: readonly string[];
  readonly problems: readonly Diagnostic[];
}

export function childOf(nesting: Nesting, contents: Contents): Child {
  const {
    survey: { code },
    distribution,
    wires,
    types,
    readyOutputs,
    callOf,
  } = nesting;
  const { name, references } = contents;
  const incoming = wiresReadBy(name, wires);
  const rewiring = rewire(code, name, incoming, ({ output }) => `var.${output}`);
  const waits = crossingOrder(distribution, name, references);
  const readyOutputOf = ({ address }: { address: string }): ReadyOutput =>
    required(readyOutputs.get(address), `ready output of ${address}`);
  const awaited = unique(waits.map(readyOutputOf));
  const inputs: ChildVariable[] = [
    ...variablesPassedOn(code.root, references),
    ...incoming.map(({ output, subject, producer }) => ({
      name: output,
      description: `${subject}, from ${producer}.`,
      type: types.get(output) ?? 'any',
      argument: `${callOf(producer)}.${output}`,
    })),
    ...awaited.map(({ name: output, unit, producer }) => ({
      name: output,
      description: `For depends_on: known once ${producer} has applied ${unit}.`,
      type: 'bool',
      argument: `${callOf(producer)}.${output}`,
    })),
  ];
  const outputs = wires.filter(({ producer }) => producer === name);
  const sent = [...readyOutputs.values()].filter(({ producer }) => producer === name);
  const { required: providers, passed, problems } = providersOfChild(code.root, contents);
  const ownPaths = references.filter(({ address }) => address === 'path.module');
  const allEdits = [
    ...rewiring.edits,
    ...waits.map((wait) => ({ file: wait.file, edit: replaceAddress(wait, `var.${readyOutputOf(wait).name}`) })),
    // The files stay beside the root, where `path.module` pointed in the monolith.
    ...ownPaths.map(({ file, span }) => ({ file, edit: replaceCode(file, span, 'path.root') })),
  ];
  const generated = [
    ...(inputs.length > 0 ? [generatedFile('variables.tf', { inputs })] : []),
    ...(outputs.length + sent.length > 0 ? [generatedFile('outputs.tf', { outputs, readyOutputs: sent })] : []),
    ...(providers.length > 0 ? [generatedFile('versions.tf', { providers })] : []),
    ...wireLocals(rewiring),
  ];
  return {
    name,
    call: nameOf(callOf(name)),
    source: `./${nesting.home}/${name}`,
    files: nesting.filesOf(contents, allEdits, generated),
    rewrites: rewiring.rewrites,
    inputs,
    providers: passed,
    after: unique([...incoming, ...awaited].map(({ producer }) => producer)),
    problems,
  };
}
