import { required } from '../../../base/collections.js';
import type { Module } from '../../../terraform/config/model.js';
import { remoteStateBlock } from '../../backends/remote-state.js';
import type { BackendSplit } from '../../backends/split.js';
import { identifierFrom, Names, namesUnder } from '../../layout/names.js';
import type { Wire } from '../../layout/wires.js';
import type { DividedCode } from '../../model.js';
import { type Connections, outputRead, type Reads, renderOutputs } from '../../roots/connections.js';

/** The name of the block that reads each component. */
export function remoteStateNames(root: Module, backends: BackendSplit): Map<string, string> {
  const taken = new Names(namesUnder('data.terraform_remote_state.', root.readers.keys()));
  return new Map(Array.from(backends.components.keys(), (name) => [name, taken.claim(identifierFrom(name))]));
}

export function connectByRemoteState({ config }: DividedCode, backends: BackendSplit): Connections {
  const names = remoteStateNames(config.root, backends);
  return {
    publish: renderOutputs,
    read(wire: Wire): string {
      const { output, step } = outputRead(wire);
      return `data.terraform_remote_state.${required(names.get(wire.producer), wire.producer)}.outputs.${output}${step}`;
    },
    declareReads(wires: readonly Wire[], reader: string): Reads {
      const producers = new Set(wires.map(({ producer }) => producer));
      const remoteStates = Array.from(names, ([component, name]) => ({ name, component })).filter(({ component }) =>
        producers.has(component),
      );
      const blocks = (): string[] =>
        remoteStates.map(({ name, component }) => remoteStateBlock(backends, component, name, reader));
      return { file: 'remote_state', blocks, remoteStates };
    },
  };
}
