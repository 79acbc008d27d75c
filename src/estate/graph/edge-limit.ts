import { getOrCreate } from '../../base/collections.js';
import { StatesplitError } from '../../base/diagnostic.js';
import { counted, withCommas } from '../../base/quote.js';
import { whereIs } from '../../terraform/hcl/position.js';
import type { Code } from '../../terraform/references/code.js';
import type { Reference } from '../../terraform/references/references.js';

/** Each edge that crosses takes about 270 bytes of a plan's JSON, and Node holds no string over 537 million. */
const MOST_EDGES = 1_000_000;

/** N readers of all of a list of N make N × N edges. They are counted first, since that is far cheaper than making them. */
export function refuseTooManyEdges(code: Code, units: ReadonlySet<string>): void {
  if (units.size ** 2 <= MOST_EDGES) return;
  const reached = new Map<readonly Reference[], ReadonlySet<string>>();
  const hubs = new Map<string, { first: Reference; readers: number; edges: number }>();
  let total = 0;
  for (const unit of units) {
    const seeds = code.referencesOf(unit).filter(({ address }) => !code.isUnit(address));
    // The widest alone, so that no edge is counted twice.
    let widest: { seed: Reference; size: number } | undefined;
    for (const seed of seeds) {
      const inner = code.referencesOf(seed.address, seed.demand);
      const { size } = getOrCreate(reached, inner, () => code.unitsReachedFrom(inner));
      if (size > (widest?.size ?? 0)) widest = { seed, size };
    }
    if (!widest) continue;
    const first = widest.seed;
    const hub = getOrCreate(hubs, first.address, () => ({ first, readers: 0, edges: 0 }));
    hub.readers++;
    hub.edges += widest.size;
    total += widest.size;
  }
  if (total <= MOST_EDGES) return;
  const { first, readers, edges } = [...hubs.values()].reduce((a, b) => (b.edges > a.edges ? b : a));
  throw new StatesplitError({
    code: 'too-many-edges',
    where: whereIs(first.file, first.span),
    cause: `This root has ${withCommas(total)} edges or more, and the limit is ${withCommas(MOST_EDGES)}. ${withCommas(edges)} come from the ${counted(readers, 'unit')} that read ${first.address}.`,
    remedy: `Have each read only its own part of ${first.address}, by a constant index or key, or declare them with count or for_each.`,
  });
}
