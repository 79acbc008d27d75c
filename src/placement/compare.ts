import { at, groupBy, sum, unique } from '../base/collections.js';
import { StatesplitError, throwIfAny } from '../base/diagnostic.js';
import type { Estate } from '../estate/graph/model.js';
import type { Rules, Strategy } from '../estate/rules/model.js';
import { constraintsOf } from './constraints.js';
import { contradictionsIn } from './contradictions.js';
import type { Placement } from './model.js';
import { propose } from './place.js';
import { type Cut, cutOf } from './summary.js';

export interface ComponentSize {
  readonly name: string;
  readonly units: number;
  readonly instances: number;
}

export type Comparison =
  | (Cut & {
      readonly by: Strategy;
      readonly placement: Placement;
      /** In apply order. */
      readonly components: readonly ComponentSize[];
      readonly largest: ComponentSize;
    })
  | {
      readonly by: Strategy;
      /** Why this way does not apply to the monolith. */
      readonly unavailable: string;
    };

const USUAL_TAGS = ['environment', 'env', 'stage', 'team', 'owner', 'service', 'app', 'application', 'component'];
const MOST_TAGS = 3;

/** The usual tag keys that tell some units from others. */
function tellingTags({ units }: Estate): Strategy[] {
  return USUAL_TAGS.flatMap((key) => [key, key.charAt(0).toUpperCase() + key.slice(1)])
    .filter((key) => {
      let first: string | undefined;
      return units.some((unit) => {
        const value = unit.tag(key)?.toLowerCase();
        first ??= value;
        return value !== undefined && value !== first;
      });
    })
    .slice(0, MOST_TAGS)
    .map((key): Strategy => `tag:${key}`);
}

async function tryStrategy(estate: Estate, rules: Rules, by: Strategy): Promise<Comparison> {
  try {
    const { placement, decision } = await propose(estate, { ...rules, by });
    const held = groupBy(estate.units.keys(), (unit) => at(decision.components, unit));
    const components = placement.components.map((name) => {
      const units = held.get(name) ?? [];
      return { name, units: units.length, instances: sum(units, (unit) => at(estate.units, unit).instances) };
    });
    const [largest] = components.toSorted((a, b) => b.instances - a.instances || b.units - a.units);
    if (!largest) return { by, unavailable: 'There is nothing to place.' };
    return { by, placement, components, largest, ...cutOf(decision.given.graph, decision.components) };
  } catch (error) {
    if (!(error instanceof StatesplitError)) throw error;
    return { by, unavailable: at(error.diagnostics, 0).cause };
  }
}

/** Every way to cut, under the same rules. Throws when the rules are wrong whichever way is chosen. */
export async function compareStrategies(estate: Estate, rules: Rules): Promise<Comparison[]> {
  throwIfAny(contradictionsIn(constraintsOf(estate, rules)));
  const comparisons: Comparison[] = [];
  for (const by of unique<Strategy>(['layer', 'module', 'file', ...tellingTags(estate), 'cluster', rules.by])) {
    comparisons.push(await tryStrategy(estate, rules, by));
  }
  return comparisons;
}
