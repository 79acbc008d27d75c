import { groupBy, required } from '../../base/collections.js';
import { type Address, unitOf } from '../../terraform/address/address.js';
import { unitIdOf } from '../../terraform/address/subject.js';
import type { FileBlock } from '../../terraform/hcl/ast.js';
import { addressOf } from '../../terraform/hcl/query.js';
import type { Code } from '../../terraform/references/code.js';
import type { Reference } from '../../terraform/references/references.js';
import { type Parted, referencesOfKeys } from './parted.js';
import { movesOf, relocate } from './relocation.js';

/** The `import`, `moved` and `removed` blocks, by the unit that each is about. That unit may no longer exist. */
export type Companions = ReadonlyMap<string, readonly FileBlock[]>;

/** The argument of a companion that names what it is about. */
export function targetArgument({ block }: FileBlock): 'from' | 'to' {
  return block.type === 'removed' ? 'from' : 'to';
}

export function targetOf(part: FileBlock): Address | undefined {
  return addressOf(part.block.body, targetArgument(part));
}

export function companionsOf(code: Code): Companions {
  const { root } = code;
  const finalUnit = (address: Address | undefined): string => {
    let unit = address ? unitOf(relocate(root, address)) : '';
    // A later move may name only some instances, and so not match this address as a whole.
    for (const seen = new Set<string>(); !code.isUnit(unit) && !seen.has(unit); ) {
      seen.add(unit);
      const onward = movesOf(root).get(unit)?.[0];
      if (onward) unit = unitOf(onward.to);
    }
    return unit;
  };
  return groupBy([...root.imports, ...root.moved, ...root.removed], (part) => finalUnit(targetOf(part)));
}

/** All that must be in a root for it to hold some units of one block, which may be parted by key. */
export function referencesOfUnits(
  code: Code,
  companions: Companions,
  parted: Parted,
  units: readonly string[],
): Reference[] {
  const ids = units.map(unitIdOf);
  const { block } = required(ids[0], 'unit');
  if (!parted.has(block)) return referencesOfUnit(code, companions, block);
  const ofCompanions = units
    .flatMap((unit) => companions.get(unit) ?? [])
    .flatMap((part) => code.referencesOfBlock(part));
  return [...referencesOfKeys(code, parted, block, ids), ...ofCompanions, ...code.providersInState(block)];
}

/** All that must be in a root for it to hold a unit. */
export function referencesOfUnit(code: Code, companions: Companions, unit: string): Reference[] {
  const ofCompanions = (companions.get(unit) ?? []).flatMap((part) => code.referencesOfBlock(part));
  return [...code.referencesOf(unit), ...ofCompanions, ...code.providersInState(unit)];
}
