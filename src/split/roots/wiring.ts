import { required, unique } from '../../base/collections.js';
import { renderTemplate } from '../../base/templates.js';
import type { CodeSurvey } from '../../estate/graph/from-code.js';
import type { Module } from '../../terraform/config/model.js';
import { formatHcl } from '../../terraform/hcl/format.js';
import { remoteStateBlock } from '../backends/remote-state.js';
import type { BackendSplit } from '../backends/split.js';
import { identifierFrom, Names, namesUnder } from '../layout/names.js';
import { exportedCode, type Rewiring } from '../layout/rewire.js';
import type { Wire } from '../layout/wires.js';

/** A variable that an orchestrator fills from another root's output. */
export interface Input {
  readonly variable: string;
  readonly component: string;
  readonly output: string;
  /** It receives the output's JSON, as a string. */
  readonly json: boolean;
}

/** How a root declares what it reads from the others. */
export interface Inlets {
  /** The stem of the file's name. */
  readonly file: string;
  blocks(): readonly string[];
  readonly remoteStates: readonly { readonly name: string; readonly component: string }[];
  readonly inputs?: readonly Input[];
}

/** A way to get the outputs of one root into another. */
export interface Transport {
  /** The expression by which a consumer reads a wire's output. */
  read(wire: Wire): string;
  inlets(consumer: string, wires: readonly Wire[]): Inlets;
}

/** Gives the transport of a tool that runs each root in a copy and passes it its inputs, in place of remote state. */
export type Orchestrator = (survey: CodeSurvey, wires: readonly Wire[]) => Transport;

/** The name of the block that reads each component. */
export function remoteStateNames(root: Module, backends: BackendSplit): Map<string, string> {
  const taken = new Names(namesUnder('data.terraform_remote_state.', root.readers.keys()));
  return new Map(Array.from(backends.components.keys(), (name) => [name, taken.claim(identifierFrom(name))]));
}

export function remoteStateTransport(root: Module, backends: BackendSplit): Transport {
  const components = [...backends.components.keys()];
  const names = remoteStateNames(root, backends);
  const nameOf = (component: string): string => required(names.get(component), component);
  return {
    read: ({ producer, output }: Wire): string => `data.terraform_remote_state.${nameOf(producer)}.outputs.${output}`,
    inlets(_consumer: string, wires: readonly Wire[]): Inlets {
      const producers = new Set(wires.map(({ producer }) => producer));
      const remoteStates = components
        .filter((name) => producers.has(name))
        .map((component) => ({ name: nameOf(component), component }));
      const blocks = (): string[] =>
        remoteStates.map(({ name, component }) => remoteStateBlock(backends, component, name));
      return { file: 'remote_state', blocks, remoteStates };
    },
  };
}

export function renderInlets({ blocks }: Inlets, { locals }: Rewiring): string {
  const [remarked, hidden] = [locals.filter(({ remarks }) => remarks), locals.filter(({ remarks }) => !remarks)];
  return formatHcl(renderTemplate('split/roots/inlets.tf', { blocks: blocks().join('\n'), remarked, hidden }));
}

export function renderOutlets(wires: readonly Wire[]): string {
  const outputs = wires.map((wire) => ({
    name: wire.output,
    description: `Read by ${unique(wire.uses.map(({ consumer }) => consumer)).join(', ')}.`,
    code: exportedCode(wire),
    wrapped: wire.shape.nullable,
    sensitive: wire.sensitive,
  }));
  return formatHcl(renderTemplate('split/roots/outlets.tf', { outputs }));
}
