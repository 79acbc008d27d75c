import { at, compareText, filled, getOrCreate, groupBy, sum, unique } from '../base/collections.js';
import type { Unit } from '../estate/graph/model.js';
import { wordsOf } from '../terraform/catalog/words.js';
import { classifyUnit, fileStem, nameOf } from './classify-unit.js';
import { type Constraints, SHARED } from './constraints.js';
import { providerEdges } from './provider-edges.js';
import { productOf, serviceTags, serviceWords } from './service-affinities.js';

/** A root gets a second name when the first fits less than this share of it, and the second fits at least `SECOND`. */
const FIRST = 0.5;
const SECOND = 0.2;
const LONGEST_PHRASE = 4;

/** How good a name is, by where it comes from. People name files for what they hold. */
const MERIT = { tag: 1.4, file: 1.25, name: 1, category: 0.9, type: 0.75, furtherWord: 0.08 };
/** These fit too much to tell anything. */
const VAGUE = /^(compute|services?|aws|azurerm|google|resources?|modules?|locals|variables|misc|sg|[a-z]\d\d+)$/;
/** These tell something only as part of a longer name. */
const PARTIAL = /^(data|private|public|internal|external|load|balancer|custom|shared|function|task)$/;
/** A word that this share of all units carry is the project's name, or as good as. */
const COMMON = 0.4;

/** Each word, and every run of words that has no common one. */
function phrasesOf(words: readonly string[], merit: number, common: ReadonlySet<string>): [string, number][] {
  return words.flatMap((_, start) =>
    filled(Math.min(LONGEST_PHRASE, words.length - start), (more) => words.slice(start, start + more + 1))
      .filter((run) => run.length === 1 || !run.some((word) => common.has(word)))
      .map((run): [string, number] => [run.join('-'), merit * (1 + (run.length - 1) * MERIT.furtherWord)]),
  );
}

function commonWords(units: readonly Unit[]): Set<string> {
  const words = units.flatMap((unit) => unique(serviceWords(`${nameOf(unit)} ${fileStem(unit)}`)));
  const uses = groupBy(words, (word) => word);
  return new Set(words.filter((word) => (uses.get(word)?.length ?? 0) > COMMON * units.length));
}

/** What a root that holds the unit could be called, each with its merit. */
function candidatesOf(
  { graph, catalog, parents }: Constraints,
  index: number,
  common: ReadonlySet<string>,
): Map<string, number> {
  const unit = at(graph.units, index);
  const whole = at(graph.units, parents[index] ?? index);
  const { role, category = role === 'foundation' ? SHARED : '' } = classifyUnit(whole, catalog) ?? {};
  const all: [string, number][] = [
    ...phrasesOf(serviceWords(nameOf(whole)), MERIT.name, common),
    ...phrasesOf(serviceWords(fileStem(unit)), MERIT.file, common),
    ...serviceTags(unit).map(([, value]): [string, number] => [value, MERIT.tag]),
    [category, role === 'anchor' && (category === 'network' || category === 'dns') ? MERIT.tag : MERIT.category],
    [productOf(whole) ?? '', MERIT.type],
  ];
  return new Map(
    all
      .filter(([name]) => name !== '' && !VAGUE.test(name) && (name === category || !PARTIAL.test(name)))
      .sort((a, b) => a[1] - b[1]),
  );
}

/** What a root is about counts for more than what only serves it. */
export function prominenceOf({ graph, catalog, parents }: Constraints, index: number): number {
  const unit = at(graph.units, index);
  if (parents[index] !== undefined) return 0.5;
  const { role, category } = classifyUnit(unit, catalog) ?? {};
  if (role === 'anchor' && (category === 'compute' || category === 'database')) return 4;
  if (role === 'anchor' && category === 'network') return unit.kind === 'module' ? 8 : 3;
  return unit.kind === 'module' || role === 'foundation' || (role === 'anchor' && category !== 'monitoring') ? 2 : 1;
}

/** `eks-addons`, for a root that mostly installs a mixture of things in a cluster. */
function addOnsName(
  given: Constraints,
  units: readonly number[],
  clusterOf: ReadonlyMap<number, number>,
): string | undefined {
  const clusters = units.flatMap((unit) => given.graph.units[clusterOf.get(unit) ?? -1] ?? []);
  const [cluster] = clusters;
  if (!cluster || 2 * clusters.length < units.length) return undefined;
  if (classifyUnit(cluster, given.catalog)?.category === 'database') return 'database-objects';
  const text = [...cluster.types.keys(), cluster.source, cluster.address].join(' ');
  return `${wordsOf(text).find((word) => /^(eks|gke|aks)$/.test(word)) ?? 'cluster'}-addons`;
}

/** For each root, the words that fit most of it and least of the others. No two roots get the same, if they can help it. */
export function nameServices(given: Constraints, roots: readonly (readonly number[])[]): string[] {
  const common = commonWords(given.graph.units);
  const candidates = given.graph.units.map((_, unit) => candidatesOf(given, unit, common));
  const prominence = candidates.map((_, unit) => prominenceOf(given, unit));
  const weigh = (units: Iterable<number>): number => sum(units, (unit) => at(prominence, unit));
  const holders = new Map<string, number>();
  candidates.forEach((own, unit) => {
    for (const name of own.keys()) holders.set(name, (holders.get(name) ?? 0) + at(prominence, unit));
  });
  const ranked = (units: readonly number[]): { name: string; fits: number; score: number }[] => {
    const tally = new Map<string, { fits: number; merit: number }>();
    for (const unit of units) {
      for (const [name, merit] of at(candidates, unit)) {
        const total = getOrCreate(tally, name, () => ({ fits: 0, merit: 0 }));
        total.fits += at(prominence, unit);
        total.merit += at(prominence, unit) * merit;
      }
    }
    return Array.from(tally, ([name, { fits, merit }]) => ({
      name,
      fits,
      score: (merit * fits) / (holders.get(name) ?? 1),
    })).sort((a, b) => b.score - a.score || compareText(a.name, b.name));
  };

  const clusterOf = new Map(providerEdges(given).map(({ from, to }) => [from, to]));
  const choices = roots.map((units, root) => ({ units, root, options: ranked(units), total: weigh(units) }));
  const names: string[] = [];
  const taken = new Set<string>();
  // The root that a name fits best chooses first.
  for (const { units, root, options, total } of choices.sort(
    (a, b) => (b.options[0]?.score ?? 0) / b.total - (a.options[0]?.score ?? 0) / a.total,
  )) {
    const first = options.find(({ name }) => !taken.has(name)) ?? options[0];
    let name = first?.name ?? 'main';
    if (first && first.fits < FIRST * total) {
      const rest = ranked(units.filter((unit) => !at(candidates, unit).has(first.name)));
      const second = rest.find(
        (other) => !taken.has(other.name) && !other.name.split('-').some((word) => name.split('-').includes(word)),
      );
      const addOns = addOnsName(given, units, clusterOf);
      if (addOns && !taken.has(addOns)) name = addOns;
      else if (second && second.fits >= SECOND * total) name = `${name}-and-${second.name}`;
    }
    names[root] = name;
    taken.add(name);
  }
  return names;
}
