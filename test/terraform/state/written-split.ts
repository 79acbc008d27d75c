import { formatResource } from '../../../src/terraform/address/address.js';
import { readState } from '../../../src/terraform/state/read.js';

export interface Part {
  moves: string[];
  reads?: string[];
}

/** The `migration.json` of a split that a test writes itself, so that it can hold faults which `generate` never makes. */
export function migrationFor(
  stateText: string,
  parts: Record<string, Part>,
  { engine = 'terraform', workspace = 'default', ...monolith } = {},
) {
  const state = readState(Buffer.from(stateText), 'state');
  const addresses = state.resources
    .filter(({ address }) => address.mode === 'managed')
    .flatMap(({ address, instances }) =>
      instances.filter(({ deposed }) => !deposed).map(({ key }) => formatResource(address, key)),
    );
  const invocation = { workspace, varFiles: [], backendConfig: [], location: 'here' };
  const components = Object.entries(parts).map(([name, { moves, reads = [] }]) => ({
    ...invocation,
    name,
    keep: false,
    dependsOn: reads,
    remoteStates: reads.map((component) => ({ name: component, component })),
    variables: [],
    ownSettings: [],
    units: [],
    moves,
    instances: addresses
      .filter((address) =>
        moves.some((move) => address === move || address.startsWith(`${move}[`) || address.startsWith(`${move}.`)),
      )
      .map((address) => ({ before: address, after: address })),
    secretFiles: [],
  }));
  const origin = {
    directory: '../../monolith',
    backendType: 'local',
    encrypted: false,
    lineage: state.lineage,
    stateBytes: 0,
  };
  return {
    formatVersion: 1,
    method: 'state-mv',
    wiring: 'remote-state',
    engine: { kind: engine, command: engine },
    monolith: { ...invocation, ...origin, ...monolith },
    components,
  };
}
