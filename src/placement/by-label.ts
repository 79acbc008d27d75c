import { StatesplitError } from '../base/diagnostic.js';
import { at, predecessorsOf, reachable } from '../base/digraph.js';
import type { Unit } from '../estate/graph/model.js';
import { homesOfCategories, wishOfNature } from './by-layer.js';
import { nameOf } from './graph.js';
import { remedyForNoTag } from './matching.js';
import type { Namer } from './names.js';
import { natureOf } from './nature.js';
import { SHARED, type Terms } from './terms.js';
import { PRICE, type Wish } from './wishes.js';

/** When a call and loose resources cannot both stay, the resources give way. */
const WEIGHT_OF_CALL = 8;

function refuse(cause: string, remedy: string): never {
  throw new StatesplitError({ code: 'nothing-to-cut-by', where: '--by', cause, remedy });
}

/** A component for each module call. Loose resources join the calls, except anchors, which keep to their layer. */
export function wishesByModule({ graph, rules, catalog, parents }: Terms, namer: Namer): (Wish | undefined)[] {
  if (!graph.units.some((unit) => unit.kind === 'module'))
    refuse('This root calls no module.', 'Cut with --by layer, file or cluster.');
  const homes = homesOfCategories(rules);
  const wishes = graph.units.map((unit, index): Wish | undefined => {
    if (unit.kind === 'module') {
      return { component: namer.nameFor(nameOf(unit)), anchor: true, weight: WEIGHT_OF_CALL, reason: 'a module call' };
    }
    const wish = parents[index] === undefined ? wishOfNature(natureOf(unit, catalog), homes) : undefined;
    return wish && { ...wish, component: namer.nameFor(wish.component) };
  });
  const founded = new Set(wishes.flatMap((wish) => (wish?.anchor ? wish.component : [])));
  return wishes.map((wish) => (wish && founded.has(wish.component) ? wish : undefined));
}

/** An attachment follows its parent before its own label. */
function labelled(
  { graph, parents }: Terms,
  label: (unit: Unit) => Pick<Wish, 'component' | 'reason'> | undefined,
): (Wish | undefined)[] {
  const labels = graph.units.map(label);
  return labels.map((own, index) => {
    const follows = labels[parents[index] ?? -1] !== undefined;
    return own && { ...own, anchor: !follows, weight: follows ? PRICE.hint : 1 };
  });
}

export function wishesByFile(terms: Terms, namer: Namer): (Wish | undefined)[] {
  if (!terms.graph.units.some((unit) => unit.place)) {
    refuse(
      'A state does not record which file declared a resource.',
      'Run in the directory that holds the code, or cut another way.',
    );
  }
  return labelled(
    terms,
    ({ place }) =>
      place && {
        component: namer.nameFor(place.file.replace(/^(\.\.\/)+|\.(tf|tofu)(\.json)?$/g, '')),
        reason: `declared in ${place.file}`,
      },
  );
}

export function wishesByTag(terms: Terms, key: string, namer: Namer): (Wish | undefined)[] {
  const { graph, parents, inseparable } = terms;
  const wishes = labelled(terms, (unit) => {
    // `Prod` and `prod` are one environment.
    const value = unit.tag(key)?.trim().toLowerCase();
    return value ? { component: namer.nameFor(value), reason: `by its ${key} tag` } : undefined;
  });
  if (wishes.every((wish) => !wish)) refuse(`No unit is tagged ${key}.`, remedyForNoTag(key, graph.units));

  // The least cut would put an untagged network into whichever environment reads it most, and tie the others to that.
  const tagged = [...wishes.keys()].filter((unit) => wishes[unit]);
  const readsTagged = reachable(predecessorsOf(wishes.length, graph.arcs), tagged);
  const SEVERAL = '';
  const usedBy = wishes.map((wish) => wish?.component);
  for (const unit of inseparable.groups.flat().reverse()) {
    const user = usedBy[unit];
    for (const { to } of user === undefined ? [] : at(graph.reads, unit)) {
      if (!readsTagged.has(to)) usedBy[to] = (usedBy[to] ?? user) === user ? user : SEVERAL;
    }
  }
  const reason = `has no ${key} tag, and several components use it`;
  return wishes.map((wish, unit) =>
    usedBy[unit] === SEVERAL && parents[unit] === undefined
      ? { component: namer.nameFor(SHARED), anchor: true, weight: 1, reason }
      : wish,
  );
}
