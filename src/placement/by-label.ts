import { StatesplitError } from '../base/diagnostic.js';
import { homesOfCategories, preferenceOf } from './by-layer.js';
import { classifyUnit, fileStem, nameOf } from './classify-unit.js';
import { type Constraints, SHARED } from './constraints.js';
import { remedyForNoTag } from './matching.js';
import type { Namer } from './names.js';
import { anchoredIn, type Objective, type Preference, type Preferences } from './objective.js';

/** When a call and loose resources cannot both stay, the resources give way. */
const WEIGHT_OF_CALL = 8;

function refuse(cause: string, remedy: string): never {
  throw new StatesplitError({ code: 'nothing-to-cut-by', where: '--by', cause, remedy });
}

/** A component for each module call. Loose resources join the calls, except anchors, which keep to their layer. */
export function byModule({ graph, rules, catalog, parents }: Constraints, namer: Namer): Objective {
  if (!graph.units.some((unit) => unit.kind === 'module'))
    refuse('This root calls no module.', 'Cut with --by layer, file or cluster.');
  const homes = homesOfCategories(rules);
  const wanted = graph.units.map((unit, index): Preference | undefined => {
    if (unit.kind === 'module') {
      const component = namer.nameFor(nameOf(unit));
      return { component, strength: 'anchor', countsFor: WEIGHT_OF_CALL, reason: 'a module call' };
    }
    const own = parents[index] === undefined ? preferenceOf(classifyUnit(unit, catalog), homes) : undefined;
    return own && { ...own, component: namer.nameFor(own.component) };
  });
  const anchored = anchoredIn(wanted);
  return { preferences: wanted.map((own) => (own && anchored.has(own.component) ? own : undefined)) };
}

/** An attachment follows its parent before its own label. */
function labelled(
  { parents }: Constraints,
  labels: readonly (Omit<Preference, 'strength'> | undefined)[],
): Preferences {
  return labels.map((own, unit) => own && { ...own, strength: labels[parents[unit] ?? -1] ? 'hint' : 'anchor' });
}

export function byFile(given: Constraints, namer: Namer): Objective {
  const { units } = given.graph;
  const remedy = 'Run in the directory that holds the code, or cut another way.';
  if (!units.some(({ place }) => place)) refuse('A state does not record which file declared a resource.', remedy);
  const labels = units.map(
    (unit) => unit.place && { component: namer.nameFor(fileStem(unit)), reason: `declared in ${unit.place.file}` },
  );
  return { preferences: labelled(given, labels) };
}

export function byTag(given: Constraints, namer: Namer, key: string): Objective {
  const { graph, parents, inseparable } = given;
  const labels = graph.units.map((unit) => {
    // `Prod` and `prod` are one environment.
    const value = unit.tag(key)?.trim().toLowerCase();
    return value ? { component: namer.nameFor(value), reason: `by its ${key} tag` } : undefined;
  });
  const wanted = labelled(given, labels);
  if (!wanted.some(Boolean)) refuse(`No unit is tagged ${key}.`, remedyForNoTag(key, graph.units));

  // The least cut would put an untagged network into whichever environment reads it most, and tie the others to that.
  const readsTagged = graph.downstream([...wanted.keys()].filter((unit) => wanted[unit]));
  const SEVERAL = '';
  const usedBy = wanted.map((own) => own?.component);
  for (const unit of inseparable.groups.flat().reverse()) {
    const user = usedBy[unit];
    for (const { to } of user === undefined ? [] : graph.reads(unit)) {
      if (!readsTagged.has(to)) usedBy[to] = (usedBy[to] ?? user) === user ? user : SEVERAL;
    }
  }
  const reason = `has no ${key} tag, and several components use it`;
  const shared = (): Preference => ({ component: namer.nameFor(SHARED), strength: 'anchor', reason });
  const isShared = (unit: number): boolean => usedBy[unit] === SEVERAL && parents[unit] === undefined;
  return { preferences: wanted.map((own, unit) => (isShared(unit) ? shared() : own)) };
}
