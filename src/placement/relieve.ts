import { groupBy } from '../base/collections.js';
import { at } from '../base/digraph.js';
import type { Category } from '../terraform/catalog/model.js';
import { type Arrangement, arrange } from './arrange.js';
import { layersOf } from './by-layer.js';
import type { Components } from './graph.js';
import { natureOf } from './nature.js';
import { cutOf, inUsualOrder } from './summary.js';
import type { Terms } from './terms.js';

/** Below this many units, one layer that holds most of them is still a small root. */
export const LARGE_ROOT = 40;
const CROWDED_SHARE = 3 / 4;
/** A layer is worth a root of its own when it takes this share of all units off the crowded component. */
const WORTHWHILE_SHARE = 1 / 20;
const MOST_EDGES_FOR_A_UNIT = 2;

/** The layers that teams most readily give a root of their own come first. */
const RELIEF_LAYERS: readonly Category[] = ['ingress', 'network', 'storage', 'messaging', 'security', 'dns'];

export interface Crowd {
  readonly component: string;
  /** Pinned units are the user's choice, and do not count. */
  readonly units: readonly number[];
}

export interface Relief {
  readonly arrangement: Arrangement;
  /** The layers that were added, and the crowd that called for them. */
  readonly added?: { readonly layers: readonly string[]; readonly crowd: Crowd } | undefined;
}

export function largestCrowd({ pins }: Terms, components: Components): Crowd {
  const free = [...components.keys()].filter((unit) => !pins[unit]);
  const [largest] = [...groupBy(free, (unit) => at(components, unit))].sort((a, b) => b[1].length - a[1].length);
  return { component: largest?.[0] ?? '', units: largest?.[1] ?? [] };
}

/** What no better balance makes up for: anchors away from home, attachments parted, and secrets that cross. */
function harmsOf({ terms: { graph, parents }, wishes, components }: Arrangement): number[] {
  return [
    components.filter((component, unit) => wishes[unit]?.anchor && wishes[unit].component !== component).length,
    components.filter((component, unit) => components[parents[unit] ?? unit] !== component).length,
    cutOf(graph, components).secrets,
  ];
}

/** How many of the crowd are of a category, or attached to something that is. */
function countOf({ graph, catalog, parents }: Terms, crowd: Crowd, category: string): number {
  return crowd.units.filter((unit) => {
    const parent = parents[unit] ?? unit;
    return natureOf(at(graph.units, parents[parent] ?? parent), catalog)?.category === category;
  }).length;
}

function isWorthwhile(before: Arrangement, after: Arrangement, layer: string): boolean {
  const { terms } = before;
  const least = WORTHWHILE_SHARE * before.components.length;
  const [was, is] = [before, after].map(({ components }) => largestCrowd(terms, components).units.length);
  const relieved = (was ?? 0) - (is ?? 0);
  const addedEdges = cutOf(terms.graph, after.components).crossEdges - cutOf(terms.graph, before.components).crossEdges;
  const harms = harmsOf(before);
  return (
    relieved >= least &&
    after.components.filter((component) => component === layer).length >= least &&
    addedEdges <= MOST_EDGES_FOR_A_UNIT * relieved &&
    harmsOf(after).every((harm, index) => harm <= at(harms, index))
  );
}

/**
 * When the usual layers leave most of a large root in one component, adds layers one at a time until they do not.
 * Each try lists its layers as `--components` would, so that listing them gives the same placement.
 */
export async function relieve(usual: Arrangement): Promise<Relief> {
  const { terms } = usual;
  const { rules, graph } = terms;
  const size = graph.units.length;
  if (rules.by !== 'layer' || rules.layers || size < LARGE_ROOT) return { arrangement: usual };
  const anchored = new Set(usual.wishes.flatMap((wish) => (wish?.anchor ? wish.component : [])));
  const claimed = new Set(rules.components.flatMap(({ categories }) => categories));
  const founded = layersOf(rules).filter(
    (layer) => anchored.has(layer) || terms.pins.some((pin) => pin?.component === layer),
  );

  let arrangement = usual;
  const layers: string[] = [];
  for (const layer of RELIEF_LAYERS.filter((name) => !founded.includes(name) && !claimed.has(name))) {
    const crowd = largestCrowd(terms, arrangement.components);
    if (crowd.units.length <= CROWDED_SHARE * size) break;
    if (countOf(terms, crowd, layer) < WORTHWHILE_SHARE * size) continue;
    const tried = await arrange({
      ...terms,
      rules: { ...rules, layers: inUsualOrder([...founded, ...layers, layer]) },
    });
    if (!isWorthwhile(arrangement, tried, layer)) continue;
    arrangement = tried;
    layers.push(layer);
  }
  return {
    arrangement,
    added: layers.length > 0 ? { layers, crowd: largestCrowd(terms, usual.components) } : undefined,
  };
}
