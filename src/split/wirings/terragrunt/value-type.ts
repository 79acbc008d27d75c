import { isObject } from '../../../terraform/state/values.js';

export type Primitive = 'string' | 'number' | 'bool';
export type Kind = 'string' | 'list' | 'set' | 'map' | 'tuple' | 'object' | 'other';

/** As much of a value's type as JSON would lose. Numbers, booleans and all that is not known are `other`. */
export interface ValueType {
  readonly kind: Kind;
  readonly keys: ReadonlyMap<string, ValueType>;
  /** Of every element that `keys` leaves out. */
  readonly each?: ValueType | undefined;
  /** The engine tells a null of this type from the null of no type that JSON gives. */
  readonly typedNull?: Primitive | undefined;
  /** Likewise for an empty collection of this type. */
  readonly emptyOf?: Primitive | undefined;
}

export const OTHER: ValueType = { kind: 'other', keys: new Map() };
export const STRING: ValueType = { ...OTHER, kind: 'string' };

export function collectionOf(kind: Kind, each: ValueType): ValueType {
  return { ...OTHER, kind, each };
}

export function structureOf(kind: Kind, entries: Iterable<readonly [string, ValueType]>): ValueType {
  return { kind, keys: new Map(entries) };
}

/** What holds for both. A part that only one of them knows is taken to hold for the other too. */
export function common(a: ValueType, b: ValueType): ValueType {
  if (a.kind !== b.kind) return OTHER;
  const keys = new Map(a.keys);
  for (const [key, inner] of b.keys) keys.set(key, common(keys.get(key) ?? inner, inner));
  const each = a.each && b.each ? common(a.each, b.each) : (a.each ?? b.each);
  return { kind: a.kind, keys, each, typedNull: a.typedNull ?? b.typedNull, emptyOf: a.emptyOf ?? b.emptyOf };
}

export function commonToAll(types: readonly ValueType[]): ValueType {
  return types.length > 0 ? types.reduce(common) : OTHER;
}

export function elementOf({ keys, each }: ValueType): ValueType {
  return commonToAll(each ? [...keys.values(), each] : [...keys.values()]);
}

export function memberOf({ keys, each }: ValueType, key: string): ValueType {
  return keys.get(key) ?? each ?? OTHER;
}

function isPrimitive(notation: unknown): notation is Primitive {
  return notation === 'string' || notation === 'number' || notation === 'bool';
}

/** From the state's own notation, which it gives for attributes of dynamic type. */
function declaredType(notation: unknown, value: unknown): ValueType {
  if (isPrimitive(notation)) {
    return { ...(notation === 'string' ? STRING : OTHER), typedNull: value === null ? notation : undefined };
  }
  if (!Array.isArray(notation)) return OTHER;
  const [kind, members] = notation as [Kind, unknown];
  const parts = (value ?? {}) as Record<string, unknown>;
  if (kind === 'tuple' || kind === 'object') {
    const entries = Object.entries(members ?? {});
    return structureOf(
      kind,
      entries.map(([key, inner]) => [key, declaredType(inner, parts[key])]),
    );
  }
  const elements = Object.values(parts).map((element) => declaredType(members, element));
  const type = collectionOf(kind, commonToAll([declaredType(members, undefined), ...elements]));
  return value !== undefined && elements.length === 0 && isPrimitive(members) ? { ...type, emptyOf: members } : type;
}

/**
 * A state does not hold the provider's schema. An array of plain values is taken for a list, which does all
 * that a set does but drive `for_each`. Nested blocks stay tuples of objects.
 */
function storedType(value: unknown): ValueType {
  if (typeof value === 'string') return STRING;
  if (Array.isArray(value)) {
    const blocks = value.filter(isObject);
    if (blocks.length > 0) return collectionOf('tuple', commonToAll(blocks.map(typeOfAttributes)));
    return collectionOf('list', commonToAll(value.map(storedType)));
  }
  if (!isObject(value)) return OTHER;
  const isMap = Object.values(value).every((inner) => typeof inner === 'string');
  if (Object.keys(value).sort().join() === 'type,value' && (!isMap || value.type === 'string')) {
    return declaredType(value.type, value.value);
  }
  return isMap ? collectionOf('map', STRING) : typeOfAttributes(value);
}

export function typeOfAttributes(attributes: Readonly<Record<string, unknown>>): ValueType {
  // A null says nothing, and must not undo what another instance says.
  const present = Object.entries(attributes).filter(([, value]) => value !== null);
  return structureOf(
    'object',
    present.map(([name, value]) => [name, storedType(value)]),
  );
}
