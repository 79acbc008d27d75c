import { groupBy, unique } from '../base/collections.js';
import type { Diagnostic } from '../base/diagnostic.js';
import { at, predecessorsOf, reachable, rings, successorsOf } from '../base/digraph.js';
import { listed } from '../base/quote.js';
import { type ChainStep, type Claims, componentsOn, findChains, formatChain } from './chain.js';
import { addressOf } from './graph.js';
import type { Pin } from './pins.js';
import type { Apart, Terms } from './terms.js';

const MOST_SHOWN = 5;

function indented(chain: readonly ChainStep[]): string {
  return formatChain(chain)
    .map((line) => `\n    ${line}`)
    .join('');
}

/** Why two units of one inseparable group cannot be parted. */
function whyInseparable(
  { graph, ties }: Terms,
  first: number,
  second: number,
  claims: readonly [string, string],
): string {
  const pair = graph.units.map((_, unit) => (unit === first ? claims[0] : unit === second ? claims[1] : undefined));
  const chain = (findChains(graph, ties, pair)[0] ?? []).map((step) => ({
    ...step,
    fromComponent: undefined,
    toComponent: undefined,
  }));
  // A tie runs both ways, and showing one is enough.
  return indented(chain.every((step) => step.because) ? chain.slice(0, chain.length / 2) : chain);
}

function partedByPins(terms: Terms): Diagnostic[] {
  const { graph, pins, inseparable } = terms;
  const pairs = inseparable.groups.flatMap((group) => {
    const [first = -1, ...others] = group.filter((unit) => pins[unit]);
    const second = others.find((unit) => pins[unit]?.component !== pins[first]?.component);
    return second === undefined ? [] : [[first, second] as const];
  });
  return pairs.slice(0, MOST_SHOWN).map(([first, second]) => {
    const [a, b] = [pins[first], pins[second]] as [Pin, Pin];
    return {
      code: 'pins-part-inseparable',
      where: unique([a.where, b.where]).join(' and '),
      cause:
        `${addressOf(graph, first)} is pinned to ${a.component} and ${addressOf(graph, second)} to ${b.component}, ` +
        `but they cannot be parted without a cycle or a broken tie:${whyInseparable(terms, first, second, [a.component, b.component])}`,
      remedy: `Pin both to ${a.component} or both to ${b.component}.`,
    };
  });
}

/**
 * Ways out of a cycle. Each takes one reference between two components away, either by moving its readers
 * down or by moving what they read up. Ways that leave no cycle through these components come first.
 */
function waysOut({ graph, ties }: Terms, claims: Claims, chain: readonly ChainStep[]): string[] {
  const arcs = [...graph.arcs, ...rings(ties.map((tie) => tie.units))];
  const reads = successorsOf(claims.length, arcs);
  const readers = predecessorsOf(claims.length, arcs);
  const heldBy = groupBy(claims.keys(), (unit) => claims[unit]);
  const components = componentsOn(chain);
  const ways = components.slice(0, MOST_SHOWN).flatMap((reader, index) => {
    const read = at(components, (index + 1) % components.length);
    const move = (from: string, to: string, along: typeof reads): { units: number[]; to: string } => ({
      units: [...reachable(along, heldBy.get(to) ?? [])].filter((unit) => claims[unit] === from),
      to,
    });
    return [move(reader, read, readers), move(read, reader, reads)];
  });
  const judged = ways.map(({ units, to }) => {
    const after = [...claims];
    for (const unit of units) after[unit] = to;
    const left = findChains(graph, ties, after).filter((other) =>
      componentsOn(other).some((name) => components.includes(name)),
    );
    return { units, to, settles: left.length === 0 };
  });
  const settling = judged.filter((way) => way.settles);
  const moves = (settling.length > 0 ? settling : judged)
    .sort((a, b) => a.units.length - b.units.length)
    .map(({ units, to, settles }) => {
      const names = listed(
        units.map((unit) => addressOf(graph, unit)),
        6,
      );
      return `move ${names} to ${to}${settles ? '' : ' (another cycle will remain)'}`;
    });
  return unique(moves).slice(0, 3);
}

/** A problem for each cycle that the given components force. `blame` names what gave them. */
export function forcedCycles(
  terms: Terms,
  claims: Claims,
  blame: (chain: readonly ChainStep[]) => string,
): Diagnostic[] {
  return findChains(terms.graph, terms.ties, claims)
    .slice(0, MOST_SHOWN)
    .map((chain) => ({
      code: 'cycle',
      where: blame(chain),
      cause: `${listed(componentsOn(chain), 8)} would depend on each other in a cycle, so none could be applied first:${indented(chain)}`,
      remedy: `To break the cycle, do one of these:${waysOut(terms, claims, chain)
        .map((way) => `\n  ${way}`)
        .join('')}`,
    }));
}

export function cannotPart(terms: Terms, rule: Apart, first: number, second: number, why: string): Diagnostic {
  const [a, b] = [addressOf(terms.graph, first), addressOf(terms.graph, second)];
  return {
    code: 'apart-impossible',
    where: rule.where,
    cause:
      first === second
        ? `${a} cannot be apart from itself: two globs of the group match it.`
        : `${a} and ${b} must be apart, but ${why}`,
    remedy:
      first === second
        ? 'Narrow one of the globs.'
        : 'Take one of them out of the group, or remove what holds them together.',
  };
}

/** Two units from different sides of the rule that share a key. */
export function sharing(rule: Apart, keyOf: (unit: number) => unknown): [number, number] | undefined {
  const firstWith = new Map<unknown, { unit: number; side: number }>();
  for (const [side, units] of rule.sides.entries()) {
    for (const unit of units) {
      const key = keyOf(unit);
      const other = key === undefined ? undefined : firstWith.get(key);
      if (other && other.side !== side) return [other.unit, unit];
      if (!other) firstWith.set(key, { unit, side });
    }
  }
  return undefined;
}

function heldTogether(terms: Terms, rule: Apart): Diagnostic[] {
  const tied = sharing(rule, (unit) => unit) ?? sharing(rule, (unit) => terms.inseparable.groupOf[unit]);
  if (tied)
    return [cannotPart(terms, rule, ...tied, `they cannot be parted:${whyInseparable(terms, ...tied, ['a', 'b'])}`)];
  const pinned = sharing(rule, (unit) => terms.pins[unit]?.component);
  return pinned ? [cannotPart(terms, rule, ...pinned, `both are pinned to ${terms.pins[pinned[0]]?.component}.`)] : [];
}

/** The rules that cannot all hold, as far as that shows before solving. */
export function contradictionsIn(terms: Terms): Diagnostic[] {
  const { graph, pins } = terms;
  const apart = terms.apart.flatMap((rule) => heldTogether(terms, rule));
  if (!pins.some((pin) => pin)) return apart;
  const parted = partedByPins(terms);
  if (parted.length > 0) return [...parted, ...apart];
  const blame = (chain: readonly ChainStep[]): string =>
    listed(
      unique(
        chain.flatMap(({ from, to }) =>
          [from, to].flatMap((address) => pins[graph.indexOf.get(address) ?? -1]?.where ?? []),
        ),
      ),
      3,
    );
  return [
    ...forcedCycles(
      terms,
      pins.map((pin) => pin?.component),
      blame,
    ),
    ...apart,
  ];
}
