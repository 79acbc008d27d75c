import { compareText, getOrCreate, sum, unique } from '../../base/collections.js';
import type { Change, ChangedTogether, Replay } from './model.js';

export interface Placed {
  readonly address: string;
  readonly component: string;
  readonly instances: number;
}

/** A commit that changes more units than this, such as a new tag on everything, says nothing of any two of them. */
const MOST_UNITS_IN_A_PAIRING = 10;
const MOST_PAIRS = 10;

function rounded(share: number): number {
  return Math.round(share * 10_000) / 10_000;
}

function pairsAcross(changes: readonly Change[], componentOf: ReadonlyMap<string, string>): ChangedTogether[] {
  const pairs = new Map<string, { units: [string, string]; changes: number }>();
  for (const units of changes.filter(({ length }) => length <= MOST_UNITS_IN_A_PAIRING)) {
    for (const [at, a] of units.entries()) {
      for (const b of units.slice(at + 1).filter((other) => componentOf.get(other) !== componentOf.get(a))) {
        getOrCreate(pairs, `${a} ${b}`, () => ({ units: [a, b], changes: 0 })).changes++;
      }
    }
  }
  const ranked = [...pairs].sort(([a, one], [b, other]) => other.changes - one.changes || compareText(a, b));
  // Four units that always change together would otherwise fill the list with their six pairs.
  const named = new Set<string>();
  const namesAnother = ({ units }: ChangedTogether): boolean => {
    const before = named.size;
    for (const unit of units) named.add(unit);
    return named.size > before;
  };
  return ranked
    .map(([, pair]) => pair)
    .filter((pair) => pair.changes > 1 && namesAnother(pair))
    .slice(0, MOST_PAIRS);
}

/** The size of each component: its instances, or its units where there is no state. */
function sizesOf(units: readonly Placed[]): Map<string, number> {
  const hasState = units.some(({ instances }) => instances > 0);
  const sizes = new Map<string, number>();
  for (const { component, instances } of units)
    sizes.set(component, (sizes.get(component) ?? 0) + (hasState ? instances : 1));
  return sizes;
}

/** Plays past changes against a placement. `components` are in apply order. */
export function replay(
  changes: readonly Change[],
  units: readonly Placed[],
  components: readonly string[],
): Replay | undefined {
  if (changes.length === 0) return undefined;
  const componentOf = new Map(units.map(({ address, component }) => [address, component]));
  const sizes = sizesOf(units);
  const touched = changes.map((change) => unique(change.flatMap((unit) => componentOf.get(unit) ?? [])));
  const locked = sum(touched.flat(), (component) => sizes.get(component) ?? 0);
  return {
    changes: changes.length,
    oneRoot: rounded(touched.filter(({ length }) => length === 1).length / changes.length),
    underLock: rounded(locked / sum(sizes.values(), (size) => size) / changes.length),
    components: components.map((name) => ({ name, changes: touched.filter((some) => some.includes(name)).length })),
    pairs: pairsAcross(changes, componentOf),
  };
}
