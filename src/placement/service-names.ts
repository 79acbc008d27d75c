import { at, compareText, filled, getOrCreate, groupBy, sum, unique } from '../base/collections.js';
import type { Unit } from '../estate/graph/model.js';
import type { UnitGraph } from '../estate/graph/unit-graph.js';
import type { Catalog } from '../terraform/catalog/catalog.js';
import { classifyWords, wordsOf } from '../terraform/catalog/words.js';
import { classifyUnit, fileStem, nameOf, typeOf } from './classify-unit.js';
import { type Constraints, SHARED } from './constraints.js';
import { providerEdges } from './provider-edges.js';
import { serviceTags, serviceWords } from './service-affinities.js';

/** A root gets a second name when the first fits less than this share of it, and the second at least `SECOND`. */
const FIRST = 0.5;
const SECOND = 0.2;
const LONGEST_PHRASE = 4;
const LONGEST_NAME = 36;
const LONGEST_DOUBLE_NAME = 30;
/** The prominence of a workload or a database, against 1 for an ordinary unit. */
const MAIN = 4;

/** How good a name is, by where it comes from. People name files for what they hold. */
const MERIT = {
  tag: 1.4,
  foundation: 1.4,
  file: 1.25,
  host: 1.1,
  name: 1,
  category: 0.9,
  type: 0.75,
  furtherWord: 0.08,
};
/** These tell nothing by themselves. */
const VAGUE = new RegExp(
  `^(${`compute services? aws azurerm google resources? modules? locals variables misc data sg groups? private public
    internal external load balancer custom function task region file com org net [a-z]\\d\\d+`.replace(/\s+/g, '|')})$`,
);
/** A tag's value names a root only when it looks like a name. */
const PLAIN_WORDS = /^[a-z][a-z0-9 _-]{1,23}$/;

type Roots = readonly (readonly number[])[];
type Candidate = readonly [name: string, merit: number];

/** What a root is about counts for more than what only serves it. */
export function prominenceOf({ graph, catalog, parents }: Constraints, index: number): number {
  const unit = at(graph.units, index);
  if (parents[index] !== undefined) return 0.5;
  const { role, category } = classifyUnit(unit, catalog) ?? {};
  if (role === 'anchor' && (category === 'compute' || category === 'database')) return MAIN;
  if (role === 'anchor' && category === 'network') return unit.kind === 'module' ? 2 * MAIN : 3;
  return unit.kind === 'module' || role === 'foundation' || (role === 'anchor' && category !== 'monitoring') ? 2 : 1;
}

function tagNames(unit: Unit): string[] {
  return serviceTags(unit).flatMap(([key, value]) => (key !== 'owner' && PLAIN_WORDS.test(value) ? value : []));
}

/** The words that a third of all units carry, with no root holding most of them: the project's name. */
function commonWords({ units }: UnitGraph, roots: Roots): Set<string> {
  const uses = roots.flatMap((held, root) =>
    held.flatMap((index) => {
      const unit = at(units, index);
      return unique([...serviceWords(`${nameOf(unit)} ${fileStem(unit)}`), ...tagNames(unit)]).map((word) => ({
        word,
        root,
      }));
    }),
  );
  const isCommon = (all: typeof uses): boolean =>
    3 * all.length > units.length &&
    [...groupBy(all, ({ root }) => root).values()].every((some) => some.length < 0.7 * all.length);
  return new Set(
    [...groupBy(uses, ({ word }) => word)].flatMap(([word, all]) =>
      isCommon(all) && !classifyWords(word) ? word : [],
    ),
  );
}

/** Every run of the words that holds no common one. */
function phrasesOf(text: string, merit: number, common: ReadonlySet<string>): Candidate[] {
  const words = serviceWords(text);
  return words.flatMap((_, start) =>
    filled(Math.min(LONGEST_PHRASE, words.length - start), (more) => words.slice(start, start + more + 1))
      .filter((run) => !run.some((word) => common.has(word)))
      .map((run): Candidate => [run.join('-'), merit * (1 + (run.length - 1) * MERIT.furtherWord)]),
  );
}

/** `eks-addons` for what is installed in a cluster. */
function nameInside(host: Unit, catalog: Catalog): string {
  if (classifyUnit(host, catalog)?.category === 'database') return 'database-objects';
  const words = wordsOf([...host.types.keys(), host.source, host.address].join(' '));
  return `${words.find((word) => /^(eks|gke|aks)$/.test(word)) ?? 'cluster'}-addons`;
}

/** `database`, `rds` and `rds-cluster` for an `aws_rds_cluster`. */
function namesOfKind(unit: Unit, catalog: Catalog): Candidate[] {
  const { role, category = '' } = classifyUnit(unit, catalog) ?? {};
  if (role === 'foundation') return [[SHARED, MERIT.foundation]];
  const [provider = '', ...words] = typeOf(unit)?.split('_') ?? [];
  const [product = '', thing] = /^(aws|azurerm|google)$/.test(provider) ? words : [provider];
  const isBase = role === 'anchor' && (category === 'network' || category === 'dns');
  const names: Candidate[] = [[category, isBase ? MERIT.foundation : MERIT.category]];
  // The types of terraform_data, random_id and the like say nothing of their purpose.
  if (role !== undefined) names.push([product, MERIT.type]);
  return role === 'anchor' && thing ? [...names, [`${product}-${thing}`, MERIT.type]] : names;
}

/** For each unit, what a root that holds it could be called, each with its merit. An attachment goes by its parent. */
function candidatesOf(given: Constraints, roots: Roots, hubs: ReadonlySet<number>): Map<string, number>[] {
  const { graph, catalog, parents } = given;
  const common = commonWords(graph, roots);
  const hosts = new Map(providerEdges(given).map(({ from, to }) => [from, at(graph.units, to)]));
  return graph.units.map((unit, index) => {
    const [whole, host] = [at(graph.units, parents[index] ?? index), hosts.get(index)];
    const all: Candidate[] = [
      ...phrasesOf(nameOf(whole), MERIT.name, common),
      ...phrasesOf(fileStem(unit), MERIT.file, common),
      [serviceWords(fileStem(unit)).join('-'), MERIT.name],
      [hubs.has(index) ? SHARED : '', MERIT.type],
      ...tagNames(unit).map((value): Candidate => [value, MERIT.tag]),
      ...(host ? [[nameInside(host, catalog), MERIT.host] as const] : namesOfKind(whole, catalog)),
    ];
    return new Map(
      all
        .filter(([name]) => name !== '' && name.length <= LONGEST_NAME && !common.has(name) && !VAGUE.test(name))
        .sort((a, b) => a[1] - b[1]),
    );
  });
}

/** Each unit's say in its root's name. A database with a dozen secrets is still the database. */
function votesOf(given: Constraints, roots: Roots): number[] {
  const votes = given.graph.units.map((_, unit) => prominenceOf(given, unit));
  for (const units of roots) {
    const main = units.filter((unit) => at(votes, unit) >= MAIN);
    const factor = Math.min(3, Math.max(1, (units.length - main.length) / (MAIN * main.length)));
    for (const unit of main) votes[unit] = at(votes, unit) * factor;
  }
  return votes;
}

/** For each root, the words that fit most of it and least of the others. The root that a name fits best gets it. */
export function nameServices(given: Constraints, roots: Roots, hubs: ReadonlySet<number>): string[] {
  const [candidates, votes] = [candidatesOf(given, roots, hubs), votesOf(given, roots)];
  const tally = (units: readonly number[]): Map<string, { fits: number; merit: number }> => {
    const totals = new Map<string, { fits: number; merit: number }>();
    for (const unit of units) {
      for (const [name, merit] of at(candidates, unit)) {
        const total = getOrCreate(totals, name, () => ({ fits: 0, merit: 0 }));
        total.fits += at(votes, unit);
        total.merit += at(votes, unit) * merit;
      }
    }
    return totals;
  };
  const overall = tally(roots.flat());
  const ranked = (units: readonly number[], total: number): { name: string; share: number; score: number }[] =>
    Array.from(tally(units), ([name, { fits, merit }]) => {
      return { name, share: fits / total, score: (merit / total) * (fits / (overall.get(name)?.fits ?? 1)) };
    }).sort((a, b) => b.score - a.score || compareText(a.name, b.name));
  const choices = roots.map((units, root) => {
    const total = sum(units, (unit) => at(votes, unit));
    return { units, root, total, options: ranked(units, total) };
  });

  const names = roots.map(() => '');
  choices.sort((a, b) => (b.options[0]?.score ?? 0) - (a.options[0]?.score ?? 0));
  for (const { units, root, options, total } of choices) {
    const { name = 'main', share = 1 } = options.find((option) => !names.includes(option.name)) ?? options[0] ?? {};
    const rest = share < FIRST ? units.filter((unit) => !at(candidates, unit).has(name)) : [];
    const second = ranked(rest, total).find(
      (other) =>
        `${name}-and-${other.name}`.length <= LONGEST_DOUBLE_NAME &&
        !other.name.split('-').some((word) => name.split('-').includes(word)),
    );
    names[root] = second && second.share >= SECOND ? `${name}-and-${second.name}` : name;
  }
  return names;
}
