import { getOrCreate } from '../../base/collections.js';
import { asSingle, type Demand, ofAnyElement } from './demand.js';

export type Container = 'object' | 'map' | 'tuple' | 'list';

/** What remote state would lose of a value: where it is sensitive, and whether it may be null. */
export interface Shape {
  /** The engine marks the whole value as sensitive. */
  readonly marked: boolean;
  /** It is a secret, marked or not. */
  readonly secret: boolean;
  readonly nullable: boolean;
  /** Set only when the type is certain. */
  readonly primitive?: 'string' | 'number' | 'bool' | undefined;
  readonly container?: Container | undefined;
  readonly keys: ReadonlyMap<string, Shape>;
  /** Of every element that `keys` leaves out. */
  readonly each?: Shape | undefined;
  /** `keys` names every element that there is, as in a literal. */
  readonly listsAll?: boolean | undefined;
  /** Some of `keys` may be absent, as after `on ? { password = … } : {}`. */
  readonly mayLack?: boolean | undefined;
}

export const PRESENT: Shape = { marked: false, secret: false, nullable: false, keys: new Map() };
export const UNKNOWN: Shape = { ...PRESENT, nullable: true };
export const MARKED: Shape = { ...UNKNOWN, marked: true, secret: true };

const OF_PRIMITIVE: Readonly<Partial<Record<string, Shape>>> = {
  boolean: { ...PRESENT, primitive: 'bool' },
  string: { ...PRESENT, primitive: 'string' },
  number: { ...PRESENT, primitive: 'number' },
};

/** Equal shapes are one object, so that `either` can skip them. */
export function shapeOfValue(value: unknown): Shape {
  return value === null ? UNKNOWN : (OF_PRIMITIVE[typeof value] ?? PRESENT);
}

export function partsOf(shape: Shape): Shape[] {
  return shape.each ? [...shape.keys.values(), shape.each] : [...shape.keys.values()];
}

/** A test for a flag at any depth. It remembers its answers, since every reader of a block asks about the same shape. */
function anywhere(flag: 'marked' | 'secret'): (shape: Shape) => boolean {
  const answers = new WeakMap<Shape, boolean>();
  return function holds(shape: Shape): boolean {
    if (shape[flag] || (shape.keys.size === 0 && !shape.each)) return shape[flag];
    return getOrCreate(answers, shape, () => partsOf(shape).some(holds));
  };
}

export const hasMarks: (shape: Shape) => boolean = anywhere('marked');
export const hasSecrets: (shape: Shape) => boolean = anywhere('secret');

/** `shape`, made as sensitive as the whole of `source` is. */
export function asSensitiveAs(shape: Shape, source: Pick<Shape, 'marked' | 'secret'>): Shape {
  if (!source.marked && !source.secret) return shape;
  return { ...shape, marked: shape.marked || source.marked, secret: true };
}

/** The result of a computation, which is sensitive as a whole if any part of an input is. */
export function computedFrom(inputs: readonly Shape[], result: Shape = PRESENT): Shape {
  return asSensitiveAs(result, { marked: inputs.some(hasMarks), secret: inputs.some(hasSecrets) });
}

/** A value that is one or the other. */
export function either(a: Shape, b: Shape): Shape {
  if (a === b) return a;
  const keys = new Map(a.keys);
  for (const [key, inner] of b.keys) keys.set(key, either(keys.get(key) ?? inner, inner));
  return {
    marked: a.marked || b.marked,
    secret: a.secret || b.secret,
    nullable: a.nullable || b.nullable,
    primitive: a.primitive === b.primitive ? a.primitive : undefined,
    container: a.container ?? b.container,
    keys,
    mayLack: [a, b].some((one) => one.mayLack || (one.container !== undefined && one.keys.size < keys.size)),
    each: a.each && b.each ? either(a.each, b.each) : (a.each ?? b.each),
  };
}

export function fieldOf(shape: Shape, key: string): Shape {
  return asSensitiveAs(shape.keys.get(key) ?? shape.each ?? UNKNOWN, shape);
}

export function anyElementOf(shape: Shape): Shape {
  const parts = partsOf(shape);
  return asSensitiveAs(parts.length > 0 ? parts.reduce(either) : UNKNOWN, shape);
}

export function isSequence({ container }: Shape): boolean {
  return container === 'tuple' || container === 'list';
}

/** The same secrets, with the engine's marks gone. */
export function unmarked(shape: Shape): Shape {
  const keys = new Map(Array.from(shape.keys, ([key, inner]) => [key, unmarked(inner)]));
  return { ...shape, marked: false, keys, each: shape.each && unmarked(shape.each) };
}

/** Equal for shapes whose marks lie in the same places. */
export function marksSignature(shape: Shape | undefined): string {
  if (!shape || !hasMarks(shape)) return '';
  const keys = Array.from(shape.keys, ([key, inner]) => [key, marksSignature(inner)]).filter(([, marks]) => marks);
  return JSON.stringify([shape.marked, keys.sort(), marksSignature(shape.each)]);
}

/** Whether a reader with this demand gets to see a part for which `holds` is true. */
export function exposes(shape: Shape, written: Demand, holds: (shape: Shape) => boolean): boolean {
  if (!holds(shape)) return false;
  if (written.all || holds({ ...shape, keys: PRESENT.keys, each: undefined })) return true;
  const demand = isSequence(shape) ? written : asSingle(written);
  if (demand.each || demand.splat) return exposes(anyElementOf(shape), ofAnyElement(demand), holds);
  return [...demand.keys].some(([key, inner]) => exposes(fieldOf(shape, key), inner, holds));
}
