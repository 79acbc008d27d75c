import { at } from '../base/digraph.js';
import { problemOf, withLooseGroups } from './assign.js';
import { wishesByCluster } from './by-cluster.js';
import { wishesByFile, wishesByModule, wishesByTag } from './by-label.js';
import { homesOfCategories, wishesByLayer, withCategoryRules } from './by-layer.js';
import type { Components } from './graph.js';
import { Namer } from './names.js';
import type { Solution } from './solver/model.js';
import { solve } from './solver/solve.js';
import { SHARED, type Terms } from './terms.js';
import type { Wishes } from './wishes.js';

/** The solver's answer to one set of terms. */
export interface Arrangement {
  readonly terms: Terms;
  readonly wishes: Wishes;
  /** The search that gave the wishes, when they are clusters. */
  readonly clustering?: Solution | undefined;
  readonly solution: Solution;
  readonly components: Components;
}

type Wanted = Pick<Arrangement, 'wishes' | 'clustering'>;

async function strategyWishes(terms: Terms, namer: Namer): Promise<Wanted> {
  const { by } = terms.rules;
  if (terms.graph.units.length === 0) return { wishes: [] };
  if (by === 'cluster') return wishesByCluster(terms, namer);
  if (by === 'module') return { wishes: wishesByModule(terms, namer) };
  if (by === 'file') return { wishes: wishesByFile(terms, namer) };
  if (by !== 'layer') return { wishes: wishesByTag(terms, by.slice('tag:'.length), namer) };
  return { wishes: wishesByLayer(terms, (name) => namer.nameFor(name)) };
}

/** Where the chosen way to cut wants each unit. A pinned unit has no wish, and nothing leans to a deserted layer. */
async function wishesOf(terms: Terms, deserted: ReadonlySet<string>): Promise<Wanted> {
  const { rules, pins } = terms;
  const namer = new Namer([
    ...rules.components.map(({ name }) => name),
    ...rules.pins.map(({ component }) => component),
  ]);
  const found = await strategyWishes(terms, namer);
  const homes = homesOfCategories(rules);
  const chosen = rules.by === 'layer' ? found.wishes : withCategoryRules(terms, found.wishes);
  const unpinned = chosen.map((wish, unit) =>
    pins[unit] || (wish && !wish.anchor && deserted.has(wish.component)) ? undefined : wish,
  );
  return { ...found, wishes: withLooseGroups(terms, unpinned, () => namer.nameFor(homes.get(SHARED) ?? SHARED)) };
}

async function solvedFor(terms: Terms, deserted: ReadonlySet<string>): Promise<Arrangement> {
  const wanted = await wishesOf(terms, deserted);
  const { problem, names } = problemOf(terms, wanted.wishes);
  const solution = await solve(problem);
  return { terms, ...wanted, solution, components: Array.from(solution.partOf, (part) => at(names, part)) };
}

/** The components that hold something, though every anchor of theirs had to leave. */
function desertedLayers({ terms: { pins }, wishes, components }: Arrangement): Set<string> {
  const used = new Set(components);
  const deserted = new Set(wishes.flatMap((wish) => (wish?.anchor && used.has(wish.component) ? wish.component : [])));
  components.forEach((component, unit) => {
    if (pins[unit] || (wishes[unit]?.anchor && wishes[unit].component === component)) deserted.delete(component);
  });
  return deserted;
}

/** Solves the terms. A `database` whose databases all had to leave is not kept for what only leans there. */
export async function arrange(terms: Terms): Promise<Arrangement> {
  const first = await solvedFor(terms, new Set());
  const deserted = terms.rules.by === 'layer' ? desertedLayers(first) : new Set<string>();
  return deserted.size > 0 ? solvedFor(terms, deserted) : first;
}
