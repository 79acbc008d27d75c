import { at, groupBy } from '../base/collections.js';
import type { Notice } from '../base/notice.js';
import { listed } from '../base/quote.js';
import type { Category } from '../terraform/catalog/model.js';
import { type Arrangement, arrange } from './arrange.js';
import { layersOf } from './by-layer.js';
import { classifyUnit } from './classify-unit.js';
import type { Constraints } from './constraints.js';
import { anchoredIn, type Decision, movedAnchors } from './objective.js';
import { cutOf, inUsualOrder } from './summary.js';

/** Below this many units, one layer that holds most of them is still a small root. */
export const LARGE_ROOT = 40;
const TOO_LARGE_SHARE = 3 / 4;
/** A layer is worth a root of its own when it takes this share of all units off the largest component. */
const WORTHWHILE_SHARE = 1 / 20;
const MOST_EDGES_FOR_A_UNIT = 2;

/** The layers that teams most readily give a root of their own come first. */
const FURTHER_LAYERS: readonly Category[] = ['ingress', 'network', 'storage', 'messaging', 'security', 'dns'];

interface Largest {
  readonly component: string;
  /** Pinned units are the user's choice, and do not count. */
  readonly units: readonly number[];
}

export function largestComponent({ given: { pins }, components }: Decision): Largest {
  const free = [...components.keys()].filter((unit) => !pins[unit]);
  const [largest] = [...groupBy(free, (unit) => at(components, unit))].sort((a, b) => b[1].length - a[1].length);
  return { component: largest?.[0] ?? '', units: largest?.[1] ?? [] };
}

/** What no better balance makes up for: anchors away from home, attachments parted, and secrets that cross. */
function harmsOf(decision: Decision): number[] {
  const [{ graph, parents }, components] = [decision.given, decision.components];
  return [
    movedAnchors(decision).length,
    components.filter((component, unit) => components[parents[unit] ?? unit] !== component).length,
    cutOf(graph, components).secrets,
  ];
}

/** How many of the units are of a category, or attached to something that is. */
function countOf({ graph, catalog, parents }: Constraints, units: readonly number[], category: string): number {
  return units.filter((unit) => {
    const parent = parents[unit] ?? unit;
    return classifyUnit(at(graph.units, parents[parent] ?? parent), catalog)?.category === category;
  }).length;
}

function isWorthwhile(before: Arrangement, after: Arrangement, layer: string): boolean {
  const { given } = before;
  const least = WORTHWHILE_SHARE * before.components.length;
  const taken = largestComponent(before).units.length - largestComponent(after).units.length;
  const addedEdges = cutOf(given.graph, after.components).crossEdges - cutOf(given.graph, before.components).crossEdges;
  const harms = harmsOf(before);
  return (
    taken >= least &&
    after.components.filter((component) => component === layer).length >= least &&
    addedEdges <= MOST_EDGES_FOR_A_UNIT * taken &&
    harmsOf(after).every((harm, index) => harm <= at(harms, index))
  );
}

/**
 * When the usual layers leave most of a large root in one component, adds layers one at a time until they do not.
 * Each try lists its layers as `--components` would, so that listing them gives the same placement.
 */
export async function addLayers(usual: Arrangement): Promise<{ arrangement: Arrangement; added?: Notice }> {
  const { given } = usual;
  const { rules, graph } = given;
  const size = graph.units.length;
  if (rules.by !== 'layer' || rules.layers || size < LARGE_ROOT) return { arrangement: usual };
  const anchored = anchoredIn(usual.objective.preferences);
  const claimed = new Set(rules.components.flatMap(({ categories }) => categories));
  const existing = layersOf(rules).filter(
    (layer) => anchored.has(layer) || given.pins.some((pin) => pin?.component === layer),
  );

  let arrangement = usual;
  const layers: string[] = [];
  for (const layer of FURTHER_LAYERS.filter((name) => !existing.includes(name) && !claimed.has(name))) {
    const { units } = largestComponent(arrangement);
    if (units.length <= TOO_LARGE_SHARE * size) break;
    if (countOf(given, units, layer) < WORTHWHILE_SHARE * size) continue;
    const listing = inUsualOrder([...existing, ...layers, layer]);
    const tried = await arrange({ ...given, rules: { ...rules, layers: listing } });
    if (!isWorthwhile(arrangement, tried, layer)) continue;
    arrangement = tried;
    layers.push(layer);
  }
  if (layers.length === 0) return { arrangement };
  const { component, units } = largestComponent(usual);
  const became = layers.length > 1 ? 'components of their own' : 'a component of its own';
  const message = `${component} would hold ${units.length} of ${size} units, so ${listed(layers)} became ${became}.`;
  const remedy = `To choose the layers yourself, edit --components ${arrangement.given.rules.layers?.join(',')}.`;
  return { arrangement, added: { kind: 'placement', level: 'info', message, remedy } };
}
