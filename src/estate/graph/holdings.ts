import { getOrCreate, groupBy, unique } from '../../base/collections.js';
import { formatKeyless, formatResource, instanceAddress, unitOf } from '../../terraform/address/address.js';
import type { Module } from '../../terraform/config/model.js';
import type { StateFacts } from '../../terraform/references/code.js';
import type { ProviderReference, State, StateInstance, StateResource } from '../../terraform/state/model.js';
import { groupByUnit } from './from-state-units.js';
import { relocate } from './relocation.js';

/** Objects of one stored resource that belong to one unit. */
export interface Holding {
  /** The whole resource, as the state names it today. */
  readonly stored: StateResource;
  /** The objects held, as they stand in `stored`. */
  readonly instances: readonly StateInstance[];
  /** The same objects in the same order, once pending `moved` blocks are carried out. */
  readonly settled: StateResource;
}

/** By unit address. The root's data sources are there too, under their own addresses. */
export type Holdings = ReadonlyMap<string, readonly Holding[]>;

function unmoved(stored: StateResource): Holding {
  return { stored, instances: stored.instances, settled: stored };
}

function withKey(instance: StateInstance, key: StateInstance['key']): StateInstance {
  const { tainted, deposed, sensitivePaths } = instance;
  return {
    key,
    tainted,
    deposed,
    sensitivePaths,
    attributes: () => instance.attributes(),
    identity: () => instance.identity(),
  };
}

function settle(root: Module, stored: StateResource): Holding[] {
  const moves = stored.instances.map((instance) => {
    const before = instanceAddress(stored.address, instance.key);
    const after = relocate(root, before);
    return { instance, after, moved: after !== before };
  });
  if (!moves.some(({ moved }) => moved)) return [unmoved(stored)];
  const targets = moves.map(({ instance, after }) => {
    const { key, ...resource } = after.resource ?? { ...stored.address, key: undefined };
    return { instance, key, address: { ...resource, module: after.module } };
  });
  return Array.from(groupBy(targets, ({ address }) => formatResource(address)).values(), (group) => ({
    stored,
    instances: group.map(({ instance }) => instance),
    settled: {
      ...stored,
      address: group[0]?.address ?? stored.address,
      instances: group.map(({ instance, key }) => withKey(instance, key)),
    },
  }));
}

export function holdingsOfCode(root: Module, state: State | undefined): Holdings {
  const all = (state?.resources ?? []).flatMap((stored) => settle(root, stored));
  return groupBy(all, ({ settled }) => unitOf(instanceAddress(settled.address)));
}

export function holdingsOfState(state: State, open: readonly string[]): Holdings {
  return new Map(
    Array.from(groupByUnit(state.resources, open), ([address, { resources }]) => [address, resources.map(unmoved)]),
  );
}

/** The objects of several states as one. Each holding still lies in one state. */
export function pooled(all: readonly Holdings[]): Holdings {
  if (all[0] && all.length === 1) return all[0];
  const units = unique(all.flatMap((holdings) => [...holdings.keys()]));
  return new Map(units.map((unit) => [unit, all.flatMap((holdings) => holdings.get(unit) ?? [])]));
}

export function isManaged({ stored }: Holding): boolean {
  return stored.address.mode === 'managed';
}

export function factsOf(holdings: Holdings): StateFacts {
  const byBlock = new Map<string, StateInstance[]>();
  for (const held of holdings.values()) {
    for (const { settled } of held) {
      const current = getOrCreate(byBlock, formatKeyless(settled.address), (): StateInstance[] => []);
      for (const instance of settled.instances) if (!instance.deposed) current.push(instance);
    }
  }
  return {
    hasState: holdings.size > 0,
    instancesOf: (address) => byBlock.get(address) ?? [],
    providersOf: (unit): ProviderReference[] => {
      const providers = unique((holdings.get(unit) ?? []).map(({ stored }) => stored.provider)).filter(
        ({ configuredInRoot }) => configuredInRoot,
      );
      if (providers.length < 2) return providers;
      return [...new Map(providers.map((provider) => [`${provider.source} ${provider.alias}`, provider])).values()];
    },
  };
}
