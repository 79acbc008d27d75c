import { at } from '../base/digraph.js';
import { type Arc, addressOf, type Components } from './graph.js';
import type { Terms } from './terms.js';
import type { Wishes } from './wishes.js';

/** A finished placement, with all that led to it. */
export interface Outcome {
  readonly terms: Terms;
  readonly wishes: Wishes;
  readonly components: Components;
  /** For a component that was divided off another, that other. */
  readonly origins: ReadonlyMap<string, string>;
}

export function gotWish({ wishes, components, origins }: Outcome, unit: number): boolean {
  const component = at(components, unit);
  return wishes[unit]?.component === (origins.get(component) ?? component);
}

/** For each inseparable group of several units, the one that decided its place. */
function leadersOf(outcome: Outcome): (number | undefined)[] {
  const { terms, wishes } = outcome;
  return terms.inseparable.groups.map((group) =>
    group.length < 2
      ? undefined
      : (group.find((unit) => terms.pins[unit]) ??
        group.find((unit) => wishes[unit]?.anchor && gotWish(outcome, unit))),
  );
}

function company({ terms: { graph }, components }: Outcome, unit: number): string {
  const beside = (arcs: readonly Arc[], end: 'from' | 'to'): string | undefined => {
    const near = arcs.filter((arc) => components[arc[end]] === components[unit]);
    const first = near.find(({ edge }) => edge.secret) ?? near[0];
    return first && addressOf(graph, first[end]) + (near.length > 1 ? ` and ${near.length - 1} more` : '');
  };
  const readers = beside(at(graph.readers, unit), 'from');
  if (readers) return `read by ${readers}`;
  const reads = beside(at(graph.reads, unit), 'to');
  return reads ? `reads ${reads}` : 'where the cut is least and makes no cycle';
}

/** The reference that holds an attachment in another component than its parent's, if one does. */
export function drawnAwayBy(
  { terms: { graph }, components }: Outcome,
  unit: number,
  parent: number,
): string | undefined {
  const beside = (other: number): boolean => other !== parent && components[other] === components[unit];
  const read = at(graph.reads, unit).find(({ to }) => beside(to));
  if (read) return `it also reads ${addressOf(graph, read.to)}`;
  const reader = at(graph.readers, unit).find(({ from }) => beside(from));
  return reader && `${addressOf(graph, reader.from)} reads it`;
}

/** One short phrase for each unit. */
export function reasonsOf(outcome: Outcome): string[] {
  const { terms, wishes, components } = outcome;
  const leaders = leadersOf(outcome);
  return components.map((component, unit) => {
    const [pin, wish, parent] = [terms.pins[unit], wishes[unit], terms.parents[unit]];
    if (pin) return `pinned by ${pin.where}`;
    if (parent !== undefined && components[parent] === component)
      return `attached to ${addressOf(terms.graph, parent)}`;
    if (wish && gotWish(outcome, unit) && wish.anchor) return wish.reason;
    const leader = leaders[at(terms.inseparable.groupOf, unit)];
    if (leader !== undefined) return `cannot be parted from ${addressOf(terms.graph, leader)}`;
    if (wish && gotWish(outcome, unit)) return wish.reason;
    if (wish?.anchor) return `left ${wish.component} to break a cycle`;
    const drawn = parent === undefined ? undefined : drawnAwayBy(outcome, unit, parent);
    return drawn ? `left its parent: ${drawn}` : company(outcome, unit);
  });
}
