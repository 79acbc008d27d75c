import { at, compareText, filled, sum, unique } from '../base/collections.js';
import { StatesplitError } from '../base/diagnostic.js';
import { counted } from '../base/quote.js';
import { wordsOf } from '../terraform/catalog/words.js';
import { classifyUnit, nameOf, sizeOf } from './classify-unit.js';
import type { Constraints } from './constraints.js';
import type { Namer } from './names.js';
import { linksOf, type Objective } from './objective.js';
import { solveBalanced } from './solver/balance.js';
import { mergeLinks } from './solver/contract.js';

const USUAL_PARTS = 4;
/** A cluster's size, against an even share. */
const SMALLEST = 0.7;
const LARGEST = 1.2;
const EMPTY_WORDS = new Set(
  'main this default primary module all the of to for from and with allow access policy role'.split(' '),
);

/** A group larger than an even share fills a cluster by itself, and counts as exactly that. */
function capped(sizes: readonly number[], parts: number): { sizes: number[]; share: number } {
  let rest = sum(sizes, (size) => size);
  let open = parts;
  for (const size of sizes.toSorted((a, b) => b - a)) {
    if (open === 1 || size <= rest / open) break;
    rest -= size;
    open--;
  }
  const share = Math.ceil(rest / open);
  return { sizes: sizes.map((size) => Math.min(size, share)), share: rest / open };
}

/** For each cluster, the word that most sets it apart: from its units' names, or the category of its anchors. */
function clusterNames({ graph, catalog }: Constraints, partOf: readonly number[], parts: number): string[] {
  const counts = filled(parts, () => new Map<string, number>());
  const overall = new Map<string, number>();
  graph.units.forEach((unit, index) => {
    const own = at(counts, at(partOf, index));
    const count = (word: string, weight: number): void => {
      for (const tally of [own, overall]) tally.set(word, (tally.get(word) ?? 0) + weight);
    };
    for (const word of unique(wordsOf(nameOf(unit)))) if (word.length > 1 && !EMPTY_WORDS.has(word)) count(word, 2);
    const found = classifyUnit(unit, catalog);
    if (found?.category) count(found.category, found.role === 'anchor' ? 3 : 1);
  });
  const total = sum(overall.values(), (count) => count);
  const used = new Set<string>();
  return counts.map((own, part) => {
    // A word counts by how much more of it this cluster has than its size would give it.
    const share = sum(own.values(), (count) => count) / total;
    const score = ([word, count]: [string, number]): number =>
      used.has(word) ? -1 : count * Math.max(0, count / (overall.get(word) ?? 1) - share);
    const word = [...own].sort((a, b) => score(b) - score(a) || compareText(a[0], b[0]))[0]?.[0] ?? `part-${part + 1}`;
    used.add(word);
    return word;
  });
}

/** Balanced groups found in the graph alone. Pins do not shape them, so that pinning a unit renames no cluster. */
export async function byCluster(given: Constraints, namer: Namer): Promise<Objective> {
  const { graph, rules, inseparable } = given;
  const { groups, groupOf } = inseparable;
  const parts = rules.parts ?? Math.min(USUAL_PARTS, groups.length);
  if (parts > groups.length) {
    throw new StatesplitError({
      code: 'too-many-parts',
      where: '--parts',
      cause: `This root has only ${counted(groups.length, 'piece')} that can be parted, too few for ${parts} parts.`,
      remedy: `Ask for ${groups.length} or fewer.`,
    });
  }
  const { sizes, share } = capped(
    groups.map((group) => sum(group, (unit) => sizeOf(at(graph.units, unit)))),
    parts,
  );
  const balance = { sizes, least: Math.max(1, Math.floor(share * SMALLEST)), most: Math.ceil(share * LARGEST) };
  const search = await solveBalanced(mergeLinks(linksOf(given), groupOf), balance, parts);
  const partOf = Array.from(groupOf, (group) => at(search.partOf, group));
  const names = clusterNames(given, partOf, parts).map((word) => namer.fresh(word));
  const reason = 'clustered with its neighbours';
  return { preferences: partOf.map((part) => ({ component: at(names, part), strength: 'anchor', reason })), search };
}
