import { COARSER, DEFAULT_LAYERS } from '../catalog/model.js';
import type { Unit } from '../graph/model.js';
import { at } from '../partition/digraph.js';
import type { Rules } from '../rules/model.js';
import { addressOf, typeOf } from './graph.js';
import { type Nature, natureOf, natureOfName } from './nature.js';
import { SHARED, type Terms } from './terms.js';
import { PRICE, type Wish, type Wishes } from './wishes.js';

/** The component that each category goes to. A category that is absent has no component of its own. */
export function homesOfCategories(rules: Rules): Map<string, string> {
  const own = rules.catalog.flatMap(({ category }) => category ?? []);
  const homes = new Map([SHARED, ...(rules.layers ?? [...DEFAULT_LAYERS, ...own])].map((layer) => [layer, layer]));
  for (const { name, categories } of rules.components) for (const category of categories) homes.set(category, name);
  return homes;
}

const EVIDENCE = {
  type: '',
  contents: ', by what it holds',
  source: ', by its source',
  name: ', by its name',
} as const;

export function wishOfNature(nature: Nature | undefined, homes: ReadonlyMap<string, string>): Wish | undefined {
  if (!nature) return undefined;
  const category = nature.role === 'foundation' ? SHARED : (nature.category ?? '');
  const home = homes.get(category);
  const component = home ?? homes.get(COARSER.get(category) ?? '');
  if (component === undefined) return undefined;
  const evidence = EVIDENCE[nature.from];
  if (nature.role === 'foundation') return { component, anchor: true, weight: 1, reason: `a foundation${evidence}` };
  if (nature.role === 'anchor' && home)
    return { component, anchor: true, weight: 1, reason: `anchor of ${category}${evidence}` };
  return {
    component,
    anchor: false,
    weight: nature.firm ? PRICE.firmLeaning : PRICE.leaning,
    reason: `leans to ${component}${evidence}`,
  };
}

/** Alarms outnumber what they watch, so the least cut would hand them the load balancer. They keep only their own tools. */
function servesMonitoring(unit: Unit): boolean {
  return /topic|channel/.test(typeOf(unit) ?? '') || natureOfName(unit)?.category === 'monitoring';
}

/** A role's policies name much that it may touch, but the role belongs with what runs as it. */
function withIdentities({ graph, catalog, parents, pins }: Terms, wishes: Wishes): Wishes {
  const users = graph.units.map((): number[] => []);
  for (const { from, to, edge } of graph.arcs) {
    if (!edge.orderOnly && parents[from] === undefined && wishes[from]) at(users, parents[to] ?? to).push(from);
  }
  const placeOf = (unit: number): string | undefined => pins[unit]?.component ?? wishes[unit]?.component;
  return wishes.map((wish, index) => {
    const type = typeOf(at(graph.units, index));
    if (wish || type === undefined || !catalog(type).identity) return wish;
    const certain = at(users, index).filter(
      (user) => wishes[user]?.anchor || wishes[user]?.weight === PRICE.firmLeaning,
    );
    const [first] = certain;
    const component = first === undefined ? undefined : placeOf(first);
    if (first === undefined || component === undefined || certain.some((user) => placeOf(user) !== component))
      return undefined;
    return { component, anchor: false, weight: PRICE.firmLeaning, reason: `an identity of ${addressOf(graph, first)}` };
  });
}

function componentsAnchored(wishes: readonly (Wish | undefined)[]): Set<string> {
  return new Set(wishes.flatMap((wish) => (wish?.anchor ? wish.component : [])));
}

/** Each unit's wish under the catalog. */
export function wishesByLayer(terms: Terms, spelt: (name: string) => string): Wishes {
  const { graph, rules, catalog, parents, pins } = terms;
  // A pin to `Network` respells the layer, since the two could not be directories side by side.
  const homes = new Map(Array.from(homesOfCategories(rules), ([category, home]) => [category, spelt(home)]));
  const natures = graph.units.map((unit, index) =>
    parents[index] === undefined ? natureOf(unit, catalog) : undefined,
  );
  const byType = withIdentities(
    terms,
    natures.map((nature) => wishOfNature(nature, homes)),
  );

  // Where the types tell no layers apart, names have to. Elsewhere a name only settles a close call.
  const namesLead = [...componentsAnchored(byType)].filter((component) => component !== homes.get(SHARED)).length < 2;
  const wishes = byType.map((wish, index) => {
    if (wish || parents[index] !== undefined) return wish;
    const named = wishOfNature(natureOfName(at(graph.units, index)), homes);
    if (!named || (namesLead && !natures[index])) return named;
    return { ...named, anchor: false, weight: PRICE.hint, reason: `leans to ${named.component}${EVIDENCE.name}` };
  });

  // A leaning alone founds no component, or one log group would make a root of its own.
  const founded = componentsAnchored(wishes.filter((_, index) => !pins[index]));
  for (const pin of pins) if (pin) founded.add(pin.component);
  if (founded.size < 2 && !pins.some((pin) => pin)) {
    return wishes.map((wish) => (wish && wish.weight >= PRICE.leaning ? { ...wish, anchor: true, weight: 1 } : wish));
  }
  for (const layer of rules.layers ?? []) founded.add(homes.get(layer) ?? layer);
  for (const { name, categories } of rules.components) if (categories.length > 0) founded.add(name);
  const observers = homes.get('monitoring');
  const onlyObserves = [...homes].every(([category, home]) => home !== observers || category === 'monitoring');
  return wishes.map((wish, index) => {
    if (!wish || wish.anchor) return wish;
    const watched =
      onlyObserves && byType[index] && wish.component !== observers && !servesMonitoring(at(graph.units, index));
    if (founded.has(wish.component)) return watched ? { ...wish, avoids: observers } : wish;
    return undefined;
  });
}

/** Under another way to cut, a component that lists categories still draws their anchors. */
export function withCategoryRules({ graph, rules, catalog }: Terms, wishes: Wishes): Wishes {
  const homes = new Map(
    rules.components.flatMap(({ name, categories }) => categories.map((category) => [category, name])),
  );
  if (homes.size === 0) return wishes;
  return wishes.map((wish, index) => {
    const listed = wishOfNature(natureOf(at(graph.units, index), catalog), homes);
    return listed && (listed.anchor || !wish) ? listed : wish;
  });
}
