import { getOrCreate, groupBy } from '../../base/collections.js';
import type { Expression, ObjectEntry, ObjectLiteral, Tuple } from '../hcl/ast.js';
import { literalValue } from '../hcl/literal.js';
import { childrenOf, unwrap } from '../hcl/query.js';
import { ALL, asSingle, type Demand, namesParts, unite, widened } from './demand.js';
import { demandOnEntry, partsOfArgument, readsLocal } from './trace.js';

export interface Fields {
  /** The values that stay, each with the demand on it. */
  readonly kept: { readonly value: Expression; readonly demand: Demand }[];
  /** The objects with fields that nobody reads, each with the fields that are read. */
  readonly unread: { readonly object: ObjectLiteral; readonly read: ReadonlySet<ObjectEntry> }[];
  /** Likewise the lists, with the items that are read. */
  readonly unreadLists: { readonly list: Tuple; readonly read: ReadonlySet<Expression> }[];
}

// A literal can have thousands of parts, and as many readers of one each.
const entriesByKey = new WeakMap<ObjectLiteral, Map<string | undefined, ObjectEntry[]>>();
const blocksRead = new WeakMap<Expression, boolean>();
const onlyStrings = new WeakMap<Expression, boolean>();

/** The entries that a demand may concern. */
function entriesFor(object: ObjectLiteral, demand: Demand): readonly ObjectEntry[] {
  if (!namesParts(demand)) return object.entries;
  const byKey = getOrCreate(entriesByKey, object, () =>
    groupBy(object.entries, ({ key }) => (key.kind === 'literal' ? String(key.value) : undefined)),
  );
  const found = [...demand.keys.keys(), undefined].flatMap((key) => byKey.get(key) ?? []);
  return found.sort((a, b) => a.key.start - b.key.start);
}

function mayReadBlocks(value: Expression): boolean {
  if (value.kind === 'variable') return !['var', 'path', 'terraform'].includes(value.name);
  return childrenOf(value).some(mayReadBlocks);
}

function isString(written: Expression): boolean {
  const value = unwrap(written);
  if (value.kind === 'literal') return typeof value.value === 'string';
  if (value.kind !== 'traversal') return value.kind === 'template';
  const last = value.steps.at(-1);
  return (
    last?.kind === 'attribute' &&
    /(^|_)(id|arn|name)$/.test(last.name) &&
    value.steps.every(({ kind }) => kind !== 'splat')
  );
}

/** A conversion gives all elements one type, so that leaving some out could change the others. */
function survivesLoss(literal: ObjectLiteral | Tuple, { through }: Demand): boolean {
  if (through !== 'conversion') return true;
  return getOrCreate(onlyStrings, literal, () =>
    (literal.kind === 'tuple' ? literal.items : literal.entries.map(({ value }) => value)).every(isString),
  );
}

function addEntries(object: ObjectLiteral, demand: Demand, fields: Fields): void {
  const read = new Set<ObjectEntry>();
  for (const entry of entriesFor(object, demand)) {
    const inner = demandOnEntry(entry, demand);
    if (!inner) continue;
    read.add(entry);
    fields.kept.push({ value: entry.key, demand: ALL });
    fieldsOf(entry.value, inner, fields);
  }
  if (read.size < object.entries.length) fields.unread.push({ object, read });
}

/** `undefined` when the list is best kept whole. As in `element`, an index wraps around. */
function itemsFor(list: Tuple, demand: Demand): Map<Expression, Demand> | undefined {
  if (!namesParts(demand) || !getOrCreate(blocksRead, list, () => mayReadBlocks(list))) return undefined;
  const items = new Map<Expression, Demand>();
  for (const [key, inner] of demand.keys) {
    const item = /^-?\d+$/.test(key) ? list.items.at(Number(key) % list.items.length) : undefined;
    if (!item) return undefined;
    items.set(item, unite(items.get(item) ?? inner, inner));
  }
  return items;
}

/** Splits a local's value part by part, as deep as it is written as literals and as functions that keep their keys. */
export function fieldsOf(
  written: Expression,
  demand: Demand,
  fields: Fields = { kept: [], unread: [], unreadLists: [] },
): Fields {
  const value = unwrap(written);
  const items = value.kind === 'tuple' && survivesLoss(value, demand) && itemsFor(value, demand);
  // Beside the elements of one argument, those of the others would take part in a conversion.
  const call = value.kind === 'call' && (demand.through !== 'conversion' || value.args.length === 1) && value;
  if (items) {
    for (const [item, inner] of items) fieldsOf(item, inner, fields);
    if (items.size < value.items.length) fields.unreadLists.push({ list: value, read: new Set(items.keys()) });
  } else if (value.kind === 'object' && !demand.all && survivesLoss(value, demand)) {
    addEntries(value, asSingle(demand), fields);
  } else if (call && partsOfArgument(call, 0, demand) && ['merge', 'tolist', 'tomap'].includes(call.name)) {
    for (const [at, argument] of call.args.entries())
      fieldsOf(argument, partsOfArgument(call, at, demand) ?? ALL, fields);
  } else fields.kept.push({ value: written, demand: readsLocal(value) ? demand : widened(demand) });
  return fields;
}

/** The items that give way to `null` in a root that does not read them. A constant does no harm, and stays. */
export function unreadItems({ list, read }: Fields['unreadLists'][number]): Expression[] {
  return list.items.filter((item) => !read.has(item) && literalValue(item) === undefined);
}
