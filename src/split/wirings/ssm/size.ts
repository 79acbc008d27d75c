import { sum } from '../../../base/collections.js';
import type { Holdings } from '../../../estate/graph/holdings.js';
import { isKind } from '../../../terraform/address/subject.js';
import { repetitionOf } from '../../../terraform/config/merge.js';
import type { Code } from '../../../terraform/references/code.js';
import { asSingle, type Demand, ofAnyElement, uniteAll } from '../../../terraform/references/demand.js';
import { isObject, unwrapDynamic } from '../../../terraform/state/values.js';
import type { Wire } from '../../layout/wires.js';

/** Of an advanced parameter. A standard one, which is free, holds half. */
export const MOST_BYTES = 8192;

function bytesOf(written: unknown, demand: Demand | undefined): number {
  const value = unwrapDynamic(written);
  if (!demand || demand.all || demand.each || !isObject(value)) return Buffer.byteLength(JSON.stringify(value) ?? '');
  return sum(demand.keys, ([key, inner]) => key.length + bytesOf(value[key], inner));
}

/** How long a wire's JSON is at least, by one state. A state does not hold a module's outputs, so those count as 0. */
export function leastBytes(code: Code, { uses, subject, code: value, secret }: Wire, holdings: Holdings): number {
  const address = uses[0]?.reference.address ?? '';
  const declaration = code.declarationOf(address);
  if (!declaration || isKind(address, 'module')) return 0;
  const united = uniteAll(uses.map(({ reference }) => reference.demand));
  const repetition = repetitionOf(declaration);
  const demand = repetition === 'count' || repetition === 'for_each' ? ofAnyElement(united) : asSingle(united);
  // Fields of an attribute, or whole instances, are left out only to keep a secret out of the wire.
  const isCut = subject !== address ? value !== subject : secret;
  const sizes = (holdings.get(address) ?? [])
    .flatMap(({ instances }) => instances.filter(({ deposed }) => !deposed))
    .map((instance) => {
      const attributes = instance.attributes();
      const names = demand.all || demand.each ? Object.keys(attributes) : [...demand.keys.keys()];
      return sum(names, (name) => bytesOf(attributes[name], isCut ? demand.keys.get(name) : undefined));
    });
  return value.startsWith('{ for') || value.startsWith('[for') || value === address
    ? sum(sizes, (size) => size)
    : Math.min(...sizes.slice(0, 100), sizes[0] ?? 0);
}
