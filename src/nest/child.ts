import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { Code } from '../flow/code.js';
import { type FileEdit, replaceCode } from '../hcl/edit.js';
import { formatHcl } from '../hcl/format.js';
import type { Contents, Distribution } from '../layout/contents.js';
import { type Rewrite, rewire } from '../layout/rewire.js';
import type { Wire } from '../layout/wires.js';
import { required, unique } from '../util/collections.js';
import type { OutputFile } from '../util/output-file.js';
import { renderTemplate } from '../util/templates.js';
import { crossingOrder, type Input, replaceAddress, type Signal, variablesPassedOn } from './interface.js';
import { providersOfChild } from './providers.js';

export interface Family {
  readonly code: Code;
  readonly distribution: Distribution;
  readonly wires: readonly Wire[];
  /** By wire name. */
  readonly types: ReadonlyMap<string, string>;
  /** By unit. */
  readonly signals: ReadonlyMap<string, Signal>;
  /** `module.network`, for a component. */
  callOf(component: string): string;
}

export interface Child {
  readonly edits: readonly FileEdit[];
  readonly rewrites: readonly Rewrite[];
  readonly generated: readonly OutputFile[];
  readonly inputs: readonly Input[];
  readonly providers: readonly string[];
  readonly after: readonly string[];
  readonly problems: readonly Diagnostic[];
}

export function generatedFile(path: string, view: object): OutputFile {
  return { path, text: formatHcl(renderTemplate(`nest/${path}`, view)).replace(/^\n+/, '') };
}

/** One component as a child module. */
export function childOf({ code, distribution, wires, types, signals, callOf }: Family, contents: Contents): Child {
  const { name, references } = contents;
  const incoming = wires.filter(({ uses }) => uses.some(({ consumer }) => consumer === name));
  const { edits, rewrites } = rewire(code, name, incoming, ({ output }) => `var.${output}`);
  const waits = crossingOrder(distribution, name, references);
  const signalOf = ({ address }: { address: string }): Signal => required(signals.get(address), `signal of ${address}`);
  const awaited = unique(waits.map(signalOf));
  const inputs: Input[] = [
    ...variablesPassedOn(code.root, references),
    ...incoming.map(({ output, subject, producer }) => ({
      name: output,
      description: `${subject}, from ${producer}.`,
      type: types.get(output) ?? 'any',
      argument: `${callOf(producer)}.${output}`,
    })),
    ...awaited.map(({ name: signal, unit, producer }) => ({
      name: signal,
      description: `For depends_on: known once ${producer} has applied ${unit}.`,
      type: 'bool',
      argument: `${callOf(producer)}.${signal}`,
    })),
  ];
  const outputs = wires.filter(({ producer }) => producer === name);
  const sent = [...signals.values()].filter(({ producer }) => producer === name);
  const { required: providers, passed, problems } = providersOfChild(code.root, contents);
  const ownPaths = references.filter(({ address }) => address === 'path.module');
  return {
    edits: [
      ...edits,
      ...waits.map((wait) => ({ file: wait.file, edit: replaceAddress(wait, `var.${signalOf(wait).name}`) })),
      // The files stay beside the root, where `path.module` used to point.
      ...ownPaths.map(({ file, span }) => ({ file, edit: replaceCode(file, span, 'path.root') })),
    ],
    rewrites,
    generated: [
      ...(inputs.length > 0 ? [generatedFile('variables.tf', { inputs })] : []),
      ...(outputs.length + sent.length > 0 ? [generatedFile('outputs.tf', { outputs, signals: sent })] : []),
      ...(providers.length > 0 ? [generatedFile('versions.tf', { providers })] : []),
    ],
    inputs,
    providers: passed,
    after: unique([...incoming, ...awaited].map(({ producer }) => producer)),
    problems,
  };
}
