import { getOrCreate, unique } from '../base/collections.js';
import type { Diagnostic } from '../base/diagnostic.js';
import { listed } from '../base/quote.js';
import type { Glob, Rules } from '../estate/rules/model.js';
import { addressOf, type NumberedGraph } from './graph.js';
import type { Matcher } from './matching.js';

export interface Pin {
  readonly component: string;
  /** `--pin` or `statesplit.yaml:12`. */
  readonly where: string;
  /** As the user wrote it. */
  readonly text: string;
}

interface Claim extends Pin {
  /** A lower rank beats a higher one. */
  readonly rank: number;
  readonly units: ReadonlySet<number>;
}

function claimsOf(rules: Rules, matcher: Matcher): Claim[] {
  const byAddress = (glob: Glob, component: string, rank: number): Claim => ({
    component,
    where: glob.where,
    text: glob.pattern,
    rank: rank + (glob.pattern.includes('*') ? 1 : 0),
    units: new Set(matcher.units(glob)),
  });
  return [
    ...rules.pins.map(({ glob, component }) => byAddress(glob, component, 0)),
    ...rules.components.flatMap(({ name: component, units, files, tags, where: written }) => {
      const claims = units.map((glob) => byAddress(glob, component, 2));
      for (const glob of files) {
        claims.push({ component, where: glob.where, text: glob.pattern, rank: 4, units: new Set(matcher.files(glob)) });
      }
      const text = Object.entries(tags)
        .map(([key, value]) => `${key}=${value}`)
        .join(' ');
      const where = written?.tags ?? `components.${component}.tags`;
      if (text) claims.push({ component, where, text, rank: 4, units: new Set(matcher.tags(tags, where)) });
      return claims;
    }),
  ];
}

/**
 * Each unit's pin. `--pin` beats the file, an address beats a glob, and a glob beats files and tags. Between
 * equals, one that matches only some of the other's units is an exception to it; any other overlap is a mistake.
 */
export function resolvePins(
  graph: NumberedGraph,
  rules: Rules,
  matcher: Matcher,
  problems: Diagnostic[],
): (Pin | undefined)[] {
  const claims = claimsOf(rules, matcher).sort((a, b) => a.rank - b.rank || a.units.size - b.units.size);
  const winners = graph.units.map((): Claim | undefined => undefined);
  for (const claim of claims) {
    const disputes = new Map<Claim, number[]>();
    for (const unit of claim.units) {
      const winner = winners[unit] ?? claim;
      winners[unit] = winner;
      if (winner.rank === claim.rank && winner.component !== claim.component) {
        getOrCreate(disputes, winner, (): number[] => []).push(unit);
      }
    }
    for (const [winner, units] of disputes) {
      if (winner.units.size < claim.units.size && [...winner.units].every((unit) => claim.units.has(unit))) continue;
      const names = listed(
        units.map((unit) => addressOf(graph, unit)),
        3,
      );
      problems.push({
        code: 'pins-conflict',
        where: unique([winner.where, claim.where]).join(' and '),
        cause: `${names} cannot be in both ${winner.component} (by ${winner.text}) and ${claim.component} (by ${claim.text}).`,
        remedy:
          claim.text.includes('*') || claim.rank === 4
            ? 'Narrow one of the two, or pin each such unit by its exact address, which beats both.'
            : 'Remove one of the two.',
      });
    }
  }
  return winners;
}
