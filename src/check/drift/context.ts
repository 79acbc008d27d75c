import { getOrCreate, groupBy } from '../../base/collections.js';
import type { CheckRules } from '../../estate/rules/model.js';
import { formatResource } from '../../terraform/address/address.js';
import { keyless } from '../../terraform/address/parse.js';
import type { State } from '../../terraform/state/model.js';
import { valueAt } from '../../terraform/state/values.js';
import { fingerprint } from './differences.js';
import { type EnginePlan, plannedChanges, type ResourceChange, refreshedResources } from './engine-plan.js';
import { managedElsewhere } from './managed-elsewhere.js';

export interface DriftInputs {
  /** An ordinary plan. */
  readonly refreshed: EnginePlan;
  /** A plan with `-refresh=false`: what the code alone would change. */
  readonly unrefreshed: EnginePlan;
  readonly state: State;
  readonly rules: CheckRules;
  /** What reads an address from other roots, as `unit (root)`. */
  readonly readersElsewhere?: ((address: string) => readonly string[]) | undefined;
}

/** The plans, indexed for the questions that the findings ask. */
export interface DriftContext extends DriftInputs {
  readonly planned: ReadonlyMap<string, ResourceChange>;
  readonly plannedByCode: ReadonlyMap<string, ResourceChange>;
  dependenciesOf(address: string): readonly string[];
  dependantsOf(address: string): readonly string[];
  isManagedElsewhere(drift: ResourceChange, field: string): boolean;
  /** Keyless addresses of data sources that a planned change reads, and that now give another answer. */
  readonly changedData: ReadonlySet<string>;
}

export function driftContext(inputs: DriftInputs): DriftContext {
  const resources = refreshedResources(inputs.refreshed);
  const dependencies = new Map(resources.map(({ address, depends_on = [] }) => [address, depends_on]));
  const dependants = new Map<string, string[]>();
  for (const [address, reads] of dependencies) {
    for (const read of reads) getOrCreate(dependants, read, (): string[] => []).push(address);
  }
  return {
    ...inputs,
    planned: plannedChanges(inputs.refreshed),
    plannedByCode: plannedChanges(inputs.unrefreshed),
    dependenciesOf: (address) => dependencies.get(address) ?? [],
    dependantsOf: (address) => dependants.get(keyless(address)) ?? [],
    isManagedElsewhere: managedElsewhere(resources),
    changedData: changedData(inputs),
  };
}

/** Both plans read data sources anew, so only the stored state can tell that one has changed. */
function changedData({ refreshed, state }: DriftInputs): Set<string> {
  const read = groupBy(refreshed.relevant_attributes ?? [], ({ resource }) => keyless(resource));
  const current = new Map(refreshedResources(refreshed).map(({ address, values }) => [address, values]));
  const changed = new Set<string>();
  for (const resource of state.resources.filter(({ address }) => address.mode === 'data')) {
    for (const instance of resource.instances) {
      const address = formatResource(resource.address, instance.key);
      const [fields, now] = [read.get(keyless(address)), current.get(address)];
      if (!fields || !now) continue;
      const stored = instance.attributes();
      const differs = fields.some(({ attribute = [] }) => {
        const path = attribute.map((index) => ({ index }));
        return fingerprint(valueAt(stored, path)) !== fingerprint(valueAt(now, path));
      });
      if (differs) changed.add(keyless(address));
    }
  }
  return changed;
}
