import { unique } from '../base/collections.js';
import { StatesplitError } from '../base/diagnostic.js';
import { unitIdOf } from '../terraform/address/subject.js';
import { type Constraints, SHARED } from './constraints.js';
import type { Namer } from './names.js';
import type { Objective, Preference } from './objective.js';

/**
 * A component for each key of one block. What serves one key joins it, and what several keys read is shared. The
 * component named after the block takes the keys that are added later, and whatever reads several keys.
 */
export function byKey({ graph, inseparable, parents }: Constraints, namer: Namer, typed: string): Objective {
  const ids = graph.units.map(({ address }) => unitIdOf(address));
  const block = graph.units.find(({ address, formerAddress }) =>
    [typed, `module.${typed}`].some((one) => one === address || one === formerAddress),
  )?.address;
  const keys = ids.flatMap((id) => (id.block === block ? (id.key ?? []) : []));
  if (block === undefined || keys.length === 0) {
    const cause = `${typed} is not parted by key. That needs its code, in which each root gets a filter on for_each.`;
    throw new StatesplitError({
      code: 'nothing-to-cut-by',
      where: '--by',
      cause,
      remedy: 'Run in the directory that holds the code.',
    });
  }
  const anchor = (component: string, reason: string): Preference => ({ component, strength: 'anchor', reason });
  const names = new Map(keys.map((key) => [key, namer.nameFor(key)]));
  const [rest, shared] = [namer.fresh(unitIdOf(block).subject.name), namer.fresh(SHARED)];
  const preferences = ids.map(({ block: own, key }): Preference | undefined => {
    if (own !== block) return undefined;
    return key === undefined
      ? anchor(rest, 'takes the keys that are added later')
      : anchor(names.get(key) ?? rest, 'its own key');
  });
  const componentsOf = (units: readonly number[]): string[] =>
    unique(units.flatMap((unit) => preferences[unit]?.component ?? []));

  for (const group of inseparable.groups) {
    const tied = componentsOf(group);
    const [only, other] =
      tied.length > 0 ? tied : componentsOf(group.flatMap((unit) => graph.reads(unit).map(({ to }) => to)));
    const reason =
      tied.length > 0
        ? `goes with the same key of ${block}`
        : `reads ${other || only === rest ? 'several keys' : 'one key'} of ${block}`;
    if (only) for (const unit of group) preferences[unit] ??= anchor(other ? rest : only, reason);
  }
  for (const group of inseparable.groups.toReversed()) {
    // An attachment goes with its parent, and says nothing of where that belongs.
    const free = group.filter((unit) => !preferences[unit] && parents[unit] === undefined);
    const readers = free.flatMap((unit) => graph.readers(unit).map(({ from }) => from));
    const [only, other] = componentsOf(
      readers.flatMap((unit) => (preferences[unit] ? [unit] : graph.readers(unit).map(({ from }) => from))),
    );
    for (const unit of free)
      preferences[unit] =
        only && !other && only !== shared
          ? anchor(only, `only ${only} reads it`)
          : anchor(shared, 'belongs to no one key');
  }
  return { preferences };
}
