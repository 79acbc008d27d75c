import { unique } from '../base/collections.js';
import { at } from '../base/digraph.js';
import type { Unit } from '../estate/graph/model.js';
import type { Rules } from '../estate/rules/model.js';
import { COARSER, DEFAULT_LAYERS } from '../terraform/catalog/model.js';
import { addressOf, typeOf } from './graph.js';
import { type Nature, natureOf, natureOfName } from './nature.js';
import { SHARED, type Terms } from './terms.js';
import { PRICE, type Wish, type Wishes } from './wishes.js';

/** The categories that may become components under their own names. */
export function layersOf({ by, layers, catalog }: Rules): readonly string[] {
  if (by === 'layer' && layers) return layers;
  return unique([...DEFAULT_LAYERS, ...catalog.flatMap(({ category }) => category ?? [])]);
}

/** The component that each category goes to. A category that is absent has no component of its own. */
export function homesOfCategories(rules: Rules): Map<string, string> {
  const homes = new Map([SHARED, ...layersOf(rules)].map((layer) => [layer, layer]));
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
  if (nature.role === 'anchor' && home) {
    const settled = category === 'database' || category === 'network';
    return { component, anchor: true, settled, weight: 1, reason: `anchor of ${category}${evidence}` };
  }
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

/**
 * With fewer than two layers anchored, leanings must found them. Zones and buckets do if that is enough,
 * so that their records and policies cannot outvote them.
 */
function withLeaningsAnchored(wishes: Wishes, natures: readonly (Nature | undefined)[]): Wishes {
  const anchoring = (chosen: (index: number) => boolean): Wishes =>
    wishes.map((wish, index) =>
      wish && wish.weight >= PRICE.leaning && chosen(index) ? { ...wish, anchor: true, weight: 1 } : wish,
    );
  const chief = anchoring((index) => natures[index]?.role === 'anchor');
  const founded = componentsAnchored(chief);
  if (founded.size < 2) return anchoring(() => true);
  return chief.map((wish) => (wish && founded.has(wish.component) ? wish : undefined));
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
    // A key or a policy serves any layer. What else has a category is not of another for being named after it.
    if ((natures[index]?.category ?? 'security') !== 'security') return undefined;
    const named = wishOfNature(natureOfName(at(graph.units, index)), homes);
    if (!named || (namesLead && !natures[index])) return named;
    return { ...named, anchor: false, weight: PRICE.hint, reason: `leans to ${named.component}${EVIDENCE.name}` };
  });

  // A leaning alone founds no component, or one log group would make a root of its own.
  const anchored = componentsAnchored(wishes.filter((_, index) => !pins[index]));
  const founded = new Set([...anchored, ...pins.flatMap((pin) => pin?.component ?? [])]);
  for (const layer of rules.layers ?? []) founded.add(homes.get(layer) ?? layer);
  for (const { name, categories } of rules.components) if (categories.length > 0) founded.add(name);
  if (founded.size < 2 && !pins.some((pin) => pin)) return withLeaningsAnchored(wishes, natures);

  const observers = homes.get('monitoring');
  const onlyObserves = [...homes].every(([category, home]) => home !== observers || category === 'monitoring');
  return wishes.map((wish, index) => {
    if (!wish || wish.anchor) return wish;
    if (!founded.has(wish.component)) return undefined;
    if (!byType[index]) return wish;
    const category = natures[index]?.category ?? '';
    const isListed = homes.get(category) === wish.component && rules.layers?.includes(category);
    const needsHolding = isListed && !(DEFAULT_LAYERS.includes(category) && anchored.has(wish.component));
    const watched = onlyObserves && wish.component !== observers && !servesMonitoring(at(graph.units, index));
    return {
      ...wish,
      weight: needsHolding ? Math.max(wish.weight, PRICE.listedLeaning) : wish.weight,
      avoids: watched ? observers : undefined,
    };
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
