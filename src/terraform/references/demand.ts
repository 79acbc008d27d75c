import { getOrCreate } from '../../base/collections.js';

/** Which parts of a value its readers look at. */
export interface Demand {
  readonly all: boolean;
  /** Attributes and elements picked by a written name. */
  readonly keys: ReadonlyMap<string, Demand>;
  /** Of every element, or of one picked by a computed key. */
  readonly each?: Demand | undefined;
  /** Through `[*]`: of every element of a list, and of any other value itself. */
  readonly splat?: Demand | undefined;
  /** The keys may be missing without harm, as inside `try`. */
  readonly optional: boolean;
  /**
   * The keys are those of a function's result, and say which parts of a literal are read. Any other value is read in
   * every element, or, when the function converts the elements to one type, whole. See `widened`.
   */
  readonly through?: 'function' | 'conversion' | undefined;
}

const NO_KEYS: ReadonlyMap<string, Demand> = new Map();

export const ALL: Demand = { all: true, keys: NO_KEYS, optional: false };

/** The value must exist, but nobody looks inside it. */
export const NOTHING: Demand = { all: false, keys: NO_KEYS, optional: false };

/** Most references want one whole attribute, and few names occur. */
const WHOLE_KEYS = new Map<string, Demand>();
const MOST_WHOLE_KEYS = 10_000;

export function ofKey(key: string | number, inner: Demand, optional: boolean): Demand {
  const name = String(key);
  const create = (): Demand => ({ all: false, keys: new Map<string, Demand>().set(name, inner), optional });
  if (inner !== ALL || optional) return create();
  if (WHOLE_KEYS.size >= MOST_WHOLE_KEYS) WHOLE_KEYS.clear();
  return getOrCreate(WHOLE_KEYS, name, create);
}

export function ofEach(each: Demand): Demand {
  return { ...NOTHING, each };
}

function uniteIfAny(a: Demand | undefined, b: Demand | undefined): Demand | undefined {
  return a && b ? unite(a, b) : (a ?? b);
}

export function unite(a: Demand, b: Demand): Demand {
  if (a.all || b === NOTHING || a === b) return a;
  if (b.all || a === NOTHING) return b;
  const keys = new Map(a.keys);
  for (const [key, inner] of b.keys) keys.set(key, uniteIfAny(keys.get(key), inner) ?? inner);
  const [each, splat] = [uniteIfAny(a.each, b.each), uniteIfAny(a.splat, b.splat)];
  const through = a.through === 'conversion' ? a.through : (b.through ?? a.through);
  return { all: false, keys, each, splat, optional: a.optional || b.optional, through };
}

/** In halves, since each `unite` copies the keys gathered so far. */
export function uniteAll(demands: readonly Demand[]): Demand {
  if (demands.length < 2) return demands[0] ?? NOTHING;
  const half = demands.length >> 1;
  return unite(uniteAll(demands.slice(0, half)), uniteAll(demands.slice(half)));
}

/** For a demand that is spread over values of which only some may meet it. */
export function asOptional(demand: Demand): Demand {
  if (demand.all || demand === NOTHING) return demand;
  const keys = new Map(Array.from(demand.keys, ([key, inner]) => [key, asOptional(inner)]));
  const { each, splat } = demand;
  return { ...demand, keys, each: each && asOptional(each), splat: splat && asOptional(splat), optional: true };
}

/** Only some named parts are read. */
export function namesParts({ all, keys, each, splat }: Demand): boolean {
  return !all && keys.size > 0 && !each && !splat;
}

function goesThrough(demand: Demand | undefined): boolean {
  if (!demand || demand.all) return false;
  return demand.through !== undefined || [demand.each, demand.splat, ...demand.keys.values()].some(goesThrough);
}

/** The demand on a value that is not written as a literal. */
export function widened(demand: Demand): Demand {
  if (!goesThrough(demand)) return demand;
  if (demand.through) return demand.through === 'conversion' ? ALL : ofEach(widened(ofAnyElement(demand)));
  const keys = new Map(Array.from(demand.keys, ([key, inner]) => [key, widened(inner)]));
  const { each, splat } = demand;
  return { ...demand, keys, each: each && widened(each), splat: splat && widened(splat) };
}

/** The demand on a value that is not a list, which `[*]` wraps in one. */
export function asSingle(demand: Demand): Demand {
  return demand.splat ? unite({ ...demand, splat: undefined }, asSingle(demand.splat)) : demand;
}

/** The demand on whichever element of a collection. */
export function ofAnyElement(demand: Demand): Demand {
  if (demand.all) return ALL;
  return uniteAll([...demand.keys.values(), demand.each ?? NOTHING, demand.splat ?? NOTHING]);
}

/** The demand on one field of an object; `undefined` when the object would do without it. */
export function ofField(demand: Demand, key: string): Demand | undefined {
  if (demand.all) return ALL;
  if (demand.keys.size === 0 && !demand.each) return NOTHING;
  return uniteIfAny(demand.keys.get(key), demand.each && asOptional(demand.each));
}

/** Equal demands have equal signatures. */
export function signatureOf(demand: Demand | undefined): string {
  if (!demand) return '';
  if (demand.all) return '*';
  const keys: string[] = [];
  for (const [key, inner] of demand.keys) keys.push(JSON.stringify(key) + signatureOf(inner));
  return `{${demand.through ?? ''}${demand.optional ? '?' : ''}${keys.sort().join()}|${signatureOf(demand.each)}|${signatureOf(demand.splat)}}`;
}
