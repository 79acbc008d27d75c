import { argumentOf } from '../config/merge.js';
import type { Declaration } from '../config/model.js';
import type { Expression } from '../hcl/ast.js';
import { literalValue } from '../hcl/literal.js';
import { unquote, unwrap } from '../hcl/query.js';

export type Primitive = 'string' | 'number' | 'bool';
export type Collection = 'list' | 'set' | 'map';
export type Kind = 'any' | Primitive | Collection | 'tuple' | 'object';

/** A type constraint, or what is known of a value. */
export interface Type {
  readonly kind: Kind;
  /** An object's attributes, or a tuple's items by position. */
  readonly keys: ReadonlyMap<string, Type>;
  /** Of every element that `keys` leaves out. */
  readonly each?: Type | undefined;
  /** The value is never null. */
  readonly present?: boolean | undefined;
  /** In a constraint, an attribute written as `optional(TYPE, DEFAULT)`, and the code of that default. */
  readonly optional?: boolean | undefined;
  readonly fallback?: string | undefined;
  /** A state holds a null of this type, which the engine tells from the null of no type that JSON gives. */
  readonly typedNull?: Primitive | undefined;
  /** Likewise for any other null, and for an empty collection: code for some value of that type. */
  readonly sample?: string | undefined;
}

export const ANY: Type = { kind: 'any', keys: new Map() };
export const STRING: Type = { ...ANY, kind: 'string' };

/** Code for some value of each primitive type. */
export const SAMPLES: Readonly<Record<Primitive, string>> = { string: '""', number: '0', bool: 'false' };

export function isPrimitive(kind: unknown): kind is Primitive {
  return kind === 'string' || kind === 'number' || kind === 'bool';
}

export function isCollection(kind: unknown): kind is Collection {
  return kind === 'list' || kind === 'set' || kind === 'map';
}

export function collectionOf(kind: Kind, each: Type): Type {
  return { ...ANY, kind, each };
}

export function structureOf(kind: Kind, entries: Iterable<readonly [string, Type]>): Type {
  return { kind, keys: new Map(entries) };
}

export function typeOfPrimitive(value: unknown): Type {
  const kind = typeof value === 'boolean' ? 'bool' : typeof value;
  return isPrimitive(kind) ? { ...ANY, kind, present: true } : ANY;
}

export function partsOf({ keys, each }: Type): Type[] {
  return each ? [...keys.values(), each] : [...keys.values()];
}

export function memberOf({ keys, each }: Type, key: string | number): Type {
  return keys.get(String(key)) ?? each ?? ANY;
}

/** What is likely to hold for both: a part that only one of them knows is taken to hold for the other too. */
export function common(a: Type, b: Type): Type {
  if (a.kind !== b.kind) return ANY;
  const keys = new Map(a.keys);
  for (const [key, inner] of b.keys) keys.set(key, common(keys.get(key) ?? inner, inner));
  const each = a.each && b.each ? common(a.each, b.each) : (a.each ?? b.each);
  return { kind: a.kind, keys, each, typedNull: a.typedNull ?? b.typedNull, sample: a.sample ?? b.sample };
}

export function commonToAll(types: readonly Type[]): Type {
  return types.length > 0 ? types.reduce(common) : ANY;
}

export function elementOf(type: Type): Type {
  return commonToAll(partsOf(type));
}

function readConstraint(written: Expression, source: string, given: Type): Type {
  const expression = unwrap(written);
  const name = expression.kind === 'variable' || expression.kind === 'call' ? expression.name : 'any';
  const [inner, fallback] = expression.kind === 'call' ? expression.args : [];
  if (isPrimitive(name)) return { ...ANY, kind: name };
  if (isCollection(name)) return collectionOf(name, inner ? readConstraint(inner, source, elementOf(given)) : ANY);
  if (inner && name === 'optional') {
    const code = fallback && literalValue(fallback) !== null ? source.slice(fallback.start, fallback.end) : undefined;
    return { ...readConstraint(inner, source, given), optional: true, fallback: code, present: code !== undefined };
  }
  const member = (key: unknown, type: Expression): [string, Type] => [
    String(key),
    readConstraint(type, source, memberOf(given, String(key))),
  ];
  if (inner?.kind === 'tuple')
    return structureOf(
      'tuple',
      inner.items.map((item, at) => member(at, item)),
    );
  if (inner?.kind !== 'object') return given;
  return structureOf(
    'object',
    inner.entries.map(({ key, value }) => member(literalValue(key), value)),
  );
}

/** A variable's `type`. Where that says `any`, the type is that of the value `given`. */
export function declaredType(variable: Declaration, given: Type = ANY): Type {
  const written = argumentOf(variable, 'type');
  if (!written) return given;
  const { value } = written.attribute;
  return readConstraint(unquote(value), value.kind === 'literal' ? String(value.value) : written.file.text, given);
}
