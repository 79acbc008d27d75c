import { getOrCreate, sum } from '../../base/collections.js';
import type { ComponentSecrets, Findings } from '../../base/findings.js';
import type { SplitPlan } from '../../split/plan/model.js';
import { formatKeyless, formatModule, formatResource, type InstanceKey } from '../../terraform/address/address.js';
import type { State, StateResource } from '../../terraform/state/model.js';
import { abridged } from '../finding-list.js';
import { isRemoteState, type StateSecrets } from './in-state.js';

/** Which states of a planned split will hold secrets. */
export function plannedSecrets(
  state: State,
  secrets: StateSecrets,
  plan: Pick<SplitPlan, 'components' | 'secrets'>,
): Pick<Findings, 'secretsByComponent' | 'notChecked'> {
  const homesOf = homeFinder(state, secrets, plan);
  const own = new Map<string, number>();
  const unplaced = new Set<string>();
  for (const { resource, instance } of secrets.instances) {
    const homes = homesOf(resource, instance.key);
    if (homes.length === 0 && resource.address.mode !== 'managed') unplaced.add(formatKeyless(resource.address));
    for (const home of homes) own.set(home, (own.get(home) ?? 0) + 1);
  }
  for (const { producer } of plan.secrets) own.set(producer, (own.get(producer) ?? 0) + 1);
  const placedOutputs = new Set(plan.secrets.map(({ output }) => output));
  for (const { name } of secrets.outputs) if (!placedOutputs.has(name)) unplaced.add(`output.${name}`);

  const secretsByComponent = plan.components.map(({ name }) => ({
    component: name,
    own: own.get(name) ?? 0,
    received: plan.secrets.filter(({ receivers }) => receivers.includes(name)).length,
  }));
  const gap = {
    code: 'secrets-by-component',
    message: `Which new state will hold the secret of ${abridged([...unplaced], 5).join(', ')}.`,
    remedy: 'Run `statesplit check OUT` after the migration, before you widen access to any state.',
  };
  return { secretsByComponent, notChecked: unplaced.size > 0 ? [gap] : [] };
}

/** A resource goes where it is moved. A data source of the root is read again in each root that depends on it. */
function homeFinder(
  state: State,
  secrets: StateSecrets,
  plan: Pick<SplitPlan, 'components'>,
): (resource: StateResource, key: InstanceKey) => readonly string[] {
  const moves = new Map(plan.components.flatMap(({ name, moves }) => moves.map((move) => [move, name])));
  const movedTo = ({ address }: StateResource, key: InstanceKey): string | undefined =>
    [
      formatResource(address, key),
      formatResource(address),
      ...address.module.map((_, depth) => formatModule(address.module.slice(0, depth + 1))),
    ]
      .map((name) => moves.get(name))
      .find((component) => component !== undefined);

  const sources = secrets.instances.filter(({ resource }) => resource.address.mode !== 'managed');
  const wanted = new Set(sources.map(({ resource }) => formatKeyless(resource.address)));
  const readers = new Map<string, Set<string>>();
  for (const resource of wanted.size > 0 ? state.resources : []) {
    for (const source of resource.dependencies.filter((address) => wanted.has(address))) {
      for (const home of resource.instances.flatMap(({ key }) => movedTo(resource, key) ?? []))
        getOrCreate(readers, source, () => new Set<string>()).add(home);
    }
  }
  return (resource, key) => {
    const home = movedTo(resource, key);
    return home ? [home] : [...(readers.get(formatKeyless(resource.address)) ?? [])];
  };
}

/** Counts the secrets of a new root's state once that exists. */
export function heldSecrets(component: string, { instances, outputs }: StateSecrets): ComponentSecrets {
  const copies = instances.filter(({ resource }) => isRemoteState(resource));
  const own = instances.length - copies.length + outputs.length;
  return { component, own, received: sum(copies, ({ spots }) => spots.length) };
}
