import { unique } from '../../base/collections.js';
import { type Holding, type Holdings, isManaged } from '../../estate/graph/holdings.js';
import type { Placement } from '../../placement/model.js';
import { formatModule, formatResource } from '../../terraform/address/address.js';

function modulePrefixes({ stored: { address } }: Holding): string[] {
  return address.module.map((_, depth) => formatModule(address.module.slice(0, depth + 1)));
}

/**
 * Gives the arguments for `state mv` that move some units. Each call rewrites the whole state, so a module
 * instance moves in one call unless it is being split, and so does a resource. A call with keys has to move key by key.
 */
export function moverFor(holdings: Holdings, placement: Placement): (units: readonly string[]) => string[] {
  const owners = new Map<string, string | undefined>();
  for (const [unit, { component }] of placement.units) {
    for (const prefix of (holdings.get(unit) ?? [])
      .filter(isManaged)
      .flatMap((one) => [...modulePrefixes(one), formatResource(one.stored.address)])) {
      owners.set(prefix, owners.has(prefix) && owners.get(prefix) !== component ? undefined : component);
    }
  }
  const moveOf = (holding: Holding): string | string[] => {
    const { stored, instances } = holding;
    const prefix = modulePrefixes(holding).find((one) => owners.get(one) !== undefined);
    if (prefix || owners.get(formatResource(stored.address))) return prefix ?? formatResource(stored.address);
    return instances.map(({ key }) => formatResource(stored.address, key));
  };
  return (units) => unique(units.flatMap((unit) => (holdings.get(unit) ?? []).filter(isManaged).flatMap(moveOf)));
}
