// A block whose `for_each` is parted by key is several units. This file says which of them a reference reads.

import { unique } from '../../base/collections.js';
import { formatUnit, type UnitId } from '../../terraform/address/subject.js';
import type { Expression } from '../../terraform/hcl/ast.js';
import { segmentsOf } from '../../terraform/hcl/query.js';
import type { Code } from '../../terraform/references/code.js';
import { type Demand, NOTHING, ofAnyElement } from '../../terraform/references/demand.js';
import { entriesOfLocal, readsByOwnKey } from '../../terraform/references/for-each.js';
import type { Reference } from '../../terraform/references/references.js';

export interface PartedBlock {
  /** Each is a unit of its own. */
  readonly keys: ReadonlySet<string>;
  /** The keys that the block's own unit has today. It also takes any that are added later. */
  readonly others: readonly string[];
}

/** By the block's address. */
export type Parted = ReadonlyMap<string, PartedBlock>;

export const NOT_PARTED: Parted = new Map();

/** In a demand, stands for every key that has no unit of its own. */
export const OTHER_KEYS = '\0';

export function unitOfKey(parted: Parted, block: string, key: string | number | undefined): string {
  return key !== undefined && parted.get(block)?.keys.has(String(key)) ? formatUnit(block, String(key)) : block;
}

/** One address for a block that is whole. */
export function unitsOfBlock(parted: Parted, block: string): string[] {
  return [block, ...Array.from(parted.get(block)?.keys ?? [], (key) => formatUnit(block, key))];
}

/** The instances that a demand picks by key; `undefined` when it may concern any. */
export function keysAsked({ all, each, splat, keys }: Demand): string[] | undefined {
  return all || each || splat || keys.size === 0 ? undefined : [...keys.keys()];
}

export function unitsRead(parted: Parted, { address, kind, span, demand }: Reference): string[] {
  if (!parted.has(address)) return [address];
  const written = kind === 'value' ? undefined : segmentsOf(span as Expression)[1]?.key;
  const keys = written === undefined ? keysAsked(demand) : [written];
  return keys ? unique(keys.map((key) => unitOfKey(parted, address, key))) : unitsOfBlock(parted, address);
}

/**
 * What some units of one parted block refer to. Where an instance reads only its own key, of another parted block or
 * of a local whose entries read other units, only the keys of these units are asked for.
 */
export function referencesOfKeys(code: Code, parted: Parted, block: string, units: readonly UnitId[]): Reference[] {
  const { keys, others = [] } = parted.get(block) ?? {};
  const own = new Set(units.map(({ key }) => key));
  const isOwn = (key: string): boolean => own.has(keys?.has(key) ? key : undefined);
  const byOwnKey = readsByOwnKey(code, block);
  return code.referencesOf(block).map((reference) => {
    const { address, demand } = reference;
    const target = parted.get(address);
    const entries = byOwnKey.has(reference) ? (target?.keys ?? entriesOfLocal(code, address)) : undefined;
    if (!entries || (!target && code.unitsReachedFrom([reference]).size === 0)) return reference;
    // A local with no wanted entry must not look as if nothing in particular were asked of it.
    const wanted = [...(keys ?? []), ...others, ...entries].filter(isOwn);
    if (own.has(undefined) || !target) wanted.push(OTHER_KEYS);
    const element = ofAnyElement(demand);
    return { ...reference, demand: { ...NOTHING, optional: true, keys: new Map(wanted.map((key) => [key, element])) } };
  });
}
