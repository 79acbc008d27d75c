import { at, getOrCreate, groupBy, unique } from '../base/collections.js';
import type { Unit } from '../estate/graph/model.js';
import type { UnitGraph } from '../estate/graph/unit-graph.js';
import { wordsOf } from '../terraform/catalog/words.js';
import { classifyUnit, fileStem, nameOf, typeOf } from './classify-unit.js';
import type { Constraints } from './constraints.js';
import { providersOn } from './provider-edges.js';
import type { Link } from './solver/model.js';

/** How strongly each kind of evidence draws a unit to others. `docs/placement.md` says how these were chosen. */
export const WEIGHT = {
  edge: 1.5,
  secretEdge: 3,
  /** Added to the edge from a workload to the role that it runs as. */
  identity: 6,
  attachment: 3,
  file: 3.5,
  /** For a file such as `iam.tf` or `alarms.tf`, which gathers one kind of thing for every service. */
  fileOfOneKind: 1.75,
  sameHost: 3,
  tag: 1.5,
  network: 1.5,
  word: 0.5,
  fileWord: 0.5,
  /** The whole name, its first word, a call's source, the category, the provider, and each unit that it reads. */
  slight: 0.3,
  nextBlock: 0.1,
  /** Against all these stands the cost of size: this, times each root's units, times its share of the instances. */
  size: 3,
};

/** The categories that serve workloads, and the share of a file that makes it a file of one kind. */
const SERVING = ['security', 'monitoring', 'storage', 'messaging'];
const ONE_KIND = 0.7;
/** In a larger group, each unit is linked to only this many others, so that the links stay linear in number. */
const MOST_PEERS = 40;
const SERVICE_TAGS = ['service', 'app', 'application', 'component', 'workload', 'team', 'owner'];
const EMPTY_WORDS = new Set(
  `main this default primary module all the of to for from and with in on tf terraform
  allow access policy role attachment attach ingress egress rule`.split(/\s+/),
);

/** What it costs to part two units. It has no direction. */
export interface Affinity extends Link {
  /** What the two have in common, as a unit's reason gives it. An edge has none. */
  readonly reason?: string;
}

/** The words of a name that can tell one service from another. */
export function serviceWords(text: string): string[] {
  return wordsOf(text).filter((word) => word.length > 1 && !EMPTY_WORDS.has(word));
}

export function serviceTags(unit: Unit): [key: string, value: string][] {
  return SERVICE_TAGS.flatMap((key) => {
    const value = unit.tag(key)?.trim().toLowerCase();
    return value ? [[key, value]] : [];
  });
}

/** `sqs` for `aws_sqs_queue`. */
export function productOf(unit: Unit): string | undefined {
  return typeOf(unit)?.split('_')[1];
}

/** What a unit may have in common with others, each said as a reason, with its weight. */
function traitsOf(
  { graph, catalog }: Constraints,
  index: number,
  fileWeight: number,
): [reason: string, weight: number][] {
  const unit = at(graph.units, index);
  const words = unique(serviceWords(nameOf(unit)));
  const reads = graph.reads(index);
  // Several values share the weight, so that a long name draws no harder than a short one.
  const trait = (phrase: string, weight: number, ...values: (string | undefined)[]): [string, number][] =>
    values.flatMap((value) => (value ? [[`${phrase} ${value}`, weight / values.length]] : []));
  const { category } = classifyUnit(unit, catalog) ?? {};
  const hosts = reads.filter((arc) => providersOn(arc).length > 0).map(({ edge }) => edge.to);
  return [
    ...trait('with others declared in', fileWeight, unit.place?.file),
    ...trait('with others whose provider is configured from', WEIGHT.sameHost, ...hosts),
    ...serviceTags(unit).flatMap(([key, value]) => trait('with others tagged', WEIGHT.tag, `${key}=${value}`)),
    ...trait('with others named after', WEIGHT.word, ...words),
    ...trait('with others named after', WEIGHT.fileWord, ...unique(serviceWords(fileStem(unit)))),
    ...trait('with others named', WEIGHT.slight, words.join('_')),
    ...trait('with others whose names start with', WEIGHT.slight, words[0]),
    ...trait('with others of the category', category === 'network' ? WEIGHT.network : WEIGHT.slight, category),
    ...trait('with other calls of its module', WEIGHT.slight, unit.source && `\n${unit.source}`),
    ...trait('with others of the provider', WEIGHT.slight, typeOf(unit)?.split('_')[0]),
    ...trait('with others that read', WEIGHT.slight, ...reads.map(({ edge }) => edge.to)),
  ];
}

/** Spreads each unit's weight over the others that have the trait. A trait of nearly all units tells nothing. */
function among(trait: string, holders: ReadonlyMap<number, number>, total: number): Affinity[] {
  const [units, weights, count] = [[...holders.keys()], [...holders.values()], holders.size];
  const half = Math.floor(count / 2);
  const steps = count === total ? 0 : Math.min(half, MOST_PEERS / 2);
  // A large group is a little harder to leave than a small one.
  const share = ((count / 8) ** 0.2 * (1 - count / total)) / Math.min(count - 1, MOST_PEERS);
  // A module's source may hold a token, so it stays out of the reason.
  const reason = trait.replace(/ \n.*/s, '');
  const links: Affinity[] = [];
  // The units stand in a ring, and each is linked to those at evenly spaced distances.
  for (let step = 1; step <= steps; step++) {
    const distance = Math.round((step * half) / steps);
    for (let one = 0; one < (2 * distance === count ? half : count); one++) {
      const other = (one + distance) % count;
      const weight = share * Math.sqrt(at(weights, one) * at(weights, other));
      links.push({ from: at(units, one), to: at(units, other), weight, reason });
    }
  }
  return links;
}

/** An edge to a unit that many read says less about either end, though it always costs a wire to cut. */
function ofEdges({ graph, parents, catalog }: Constraints): Affinity[] {
  const readers = graph.units.map((_, unit) => graph.readers(unit).length);
  const isIdentity = (unit: number): boolean =>
    catalog(typeOf(at(graph.units, parents[unit] ?? unit)) ?? '').identity === true;
  const isWorkload = (unit: number): boolean =>
    parents[unit] === undefined && classifyUnit(at(graph.units, unit), catalog)?.category === 'compute';
  return graph.arcs.map(({ from, to, edge }) => {
    const discount = Math.max(0.5, Math.min(1, 2 / at(readers, to)) ** 0.3);
    const attached = parents[from] === to ? WEIGHT.attachment / at(readers, to) ** 0.7 : 0;
    const runsAs = isIdentity(to) && isWorkload(from) ? WEIGHT.identity : 0;
    return { from, to, weight: (edge.secret ? WEIGHT.secretEdge : WEIGHT.edge) * discount + attached + runsAs };
  });
}

/** For each unit, how much its file says about its service. */
function fileWeights({ graph: { units }, parents, catalog }: Constraints): number[] {
  const categories = units.map((_, unit) => classifyUnit(at(units, parents[unit] ?? unit), catalog)?.category);
  const weights = units.map(() => WEIGHT.file);
  for (const held of groupBy(units.keys(), (unit) => at(units, unit).place?.file).values()) {
    const fills = (category: string): boolean =>
      held.filter((unit) => categories[unit] === category).length >= ONE_KIND * held.length;
    if (SERVING.some(fills)) for (const unit of held) weights[unit] = WEIGHT.fileOfOneKind;
  }
  return weights;
}

/** Even in one long file, people write related blocks next to each other. */
function ofNeighbouringBlocks({ units }: UnitGraph): Affinity[] {
  const placed = units.flatMap(({ place }, unit) => (place ? { ...place, unit } : []));
  return [...groupBy(placed, ({ file }) => file).values()].flatMap((blocks) => {
    const line = blocks.sort((a, b) => a.line - b.line).map(({ unit }) => unit);
    const reason = 'declared next to another unit of this root';
    return line.slice(1).map((to, before) => ({ from: at(line, before), to, weight: WEIGHT.nextBlock, reason }));
  });
}

/** All the evidence that two units belong to one service. */
export function affinitiesOf(given: Constraints): Affinity[] {
  const { graph } = given;
  const holders = new Map<string, Map<number, number>>();
  for (const [unit, fileWeight] of fileWeights(given).entries()) {
    for (const [reason, weight] of traitsOf(given, unit, fileWeight)) {
      const units = getOrCreate(holders, reason, () => new Map<number, number>());
      units.set(unit, (units.get(unit) ?? 0) + weight);
    }
  }
  const shared = Array.from(holders, ([reason, units]) => among(reason, units, graph.units.length));
  return [ofEdges(given), ofNeighbouringBlocks(graph), ...shared].flat();
}
