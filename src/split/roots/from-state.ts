import { groupBy, unique } from '../../base/collections.js';
import { type Holdings, isManaged } from '../../estate/graph/holdings.js';
import type { Placement } from '../../placement/model.js';
import { formatResource } from '../../terraform/address/address.js';
import { backendFiles } from '../backends/render.js';
import type { BackendSplit } from '../backends/split.js';
import { gitignore } from './gitignore.js';
import type { Root, Roots } from './model.js';

/** With no code to move, a root gets its backend and the list of what its code must declare. */
export function rootsFromState(holdings: Holdings, placement: Placement, backends: BackendSplit): Roots {
  const units = groupBy(placement.units, ([, { component }]) => component);
  const roots = Array.from(backends.components, ([name, backend]): Root => {
    const held = (units.get(name) ?? []).flatMap(([unit]) => holdings.get(unit) ?? []).filter(isManaged);
    const addresses = unique(
      held.flatMap(({ stored, instances }) => instances.map(({ key }) => formatResource(stored.address, key))),
    );
    const list = { path: 'addresses.txt', text: `${addresses.join('\n')}\n` };
    const files = [...backendFiles(backends, name, []).files, list, gitignore(undefined, [])];
    return {
      name,
      backend,
      files,
      after: [],
      remoteStates: [],
      variables: [],
      environments: [{ backend, varFiles: [], backendConfig: [] }],
      secretFiles: [],
      outputs: [],
      rewrites: [],
    };
  });
  return { roots, wires: [], notices: [], problems: [] };
}
