import { getOrCreate, groupBy } from '../../base/collections.js';
import { type Diagnostic, StatesplitError } from '../../base/diagnostic.js';
import { counted } from '../../base/quote.js';
import { formatModule, formatResource, type ModuleStep } from '../../terraform/address/address.js';
import { alreadySplit, isFence } from '../../terraform/state/fence.js';
import { stateError } from '../../terraform/state/problems.js';
import type { StoredState } from '../../terraform/state/read.js';
import type { StoredResource } from '../../terraform/state/resource-table.js';
import { keptFence } from './fence.js';
import type { Migration, MigrationComponent } from './model.js';

export interface Carving {
  /** Each component's resources, in the order of the file. */
  readonly parts: ReadonlyMap<string, readonly StoredResource[]>;
  /** Where the state is not the one that the split was planned for. The parts are then incomplete. */
  readonly mismatches: readonly Diagnostic[];
}

type Claims = ReadonlyMap<string, readonly MigrationComponent[]>;

const MOST_ADDRESSES_SHOWN = 20;
const REGENERATE = 'Run `statesplit generate` again, so that the split matches the state as it is now.';

/** Refuses a state that cannot be carved at all, or is not the monolith's. */
export function requireMonolithState(state: StoredState, migration: Migration, name: string): void {
  const { monolith, components, environment, environments = [] } = migration;
  if (state.form !== 'v4') throw stateError('state-not-carvable', name);
  const keptName = keptFence(components).name;
  const kept = state.resources.find(({ address }) => address.name === keptName);
  const isPlanned = components.some(({ moves }) => moves.includes(`terraform_data.${keptName}`));
  if (kept && !isPlanned) throw alreadySplit(kept, name);
  if (!monolith.lineage || state.lineage === monolith.lineage) return;
  const owner = environments.find((other) => other.monolith.lineage === state.lineage);
  if (owner) {
    throw new StatesplitError({
      code: 'environments-mixed',
      where: name,
      cause: `This is the state of ${owner.name}, and not of ${environment}.`,
      remedy: `Use --env ${owner.name}, or the state at ${monolith.location}.`,
    });
  }
  throw new StatesplitError({
    code: 'state-other-lineage',
    where: name,
    cause: `This is not the state that the split was planned for: its lineage is ${state.lineage ?? 'empty'}, not ${monolith.lineage}.`,
    remedy: `Use the state of the workspace ${monolith.workspace} at ${monolith.location}, or run \`statesplit generate\` on this one.`,
  });
}

/** Sends each instance where the migration's `state mv` calls would. The root's data sources go nowhere. */
export function carveState(state: StoredState, { components, monolith }: Migration, name: string): Carving {
  const claims = new Map<string, MigrationComponent[]>();
  for (const component of components) {
    for (const move of component.moves) getOrCreate(claims, move, () => []).push(component);
  }
  const parts = new Map(components.map((component) => [component.name, [] as StoredResource[]]));
  const planned = new Map<string, MigrationComponent>();
  for (const component of components) for (const { before } of component.instances) planned.set(before, component);
  const unseen = new Set(planned.keys());
  const [unplanned, twice] = [new Set<string>(), new Set<string>()];
  const byModule = new Map<readonly ModuleStep[], MigrationComponent[]>();

  for (const resource of state.resources) {
    if (isFence(resource)) continue;
    const { address } = resource;
    const ofModule = getOrCreate(byModule, address.module, () => claimsOnModule(address.module, claims));
    const ofResource = [...ofModule, ...(claims.get(formatResource(address)) ?? [])];
    const shares = groupBy(resource.instances, ({ key }) => {
      const instance = formatResource(address, key);
      const own = key === undefined ? undefined : claims.get(instance);
      // Made from code alone, a split names a parted block and some of its keys, and the narrower name counts.
      const [taker, rival] = (own ? [...ofResource, ...own] : ofResource).slice(monolith.lineage ? 0 : -1);
      if (address.mode !== 'managed') return taker;
      unseen.delete(instance);
      if (rival) twice.add(instance);
      // A split made from code alone knows no instances, only where their blocks go.
      else if (!taker || (monolith.lineage && planned.get(instance) !== taker)) unplanned.add(instance);
      return taker;
    });
    for (const [taker, instances] of shares) if (taker) parts.get(taker.name)?.push({ ...resource, instances });
  }

  const mismatch = (code: string, what: string, addresses: ReadonlySet<string>): Diagnostic[] =>
    addresses.size === 0
      ? []
      : [{ code, where: name, cause: `${what}\n${addressLines([...addresses])}`, remedy: REGENERATE }];
  const mismatches = [
    ...mismatch('instance-unplanned', `The split has no place for ${counted(unplanned.size, 'instance')}:`, unplanned),
    ...mismatch('instance-twice', `The split would move ${counted(twice.size, 'instance')} twice:`, twice),
    ...mismatch(
      'instance-missing',
      `The state lacks ${counted(unseen.size, 'instance')} that the split expects:`,
      unseen,
    ),
  ];
  return { parts, mismatches };
}

/** A move may name any enclosing module instance, or a call with all its keys. */
function claimsOnModule(module: readonly ModuleStep[], claims: Claims): MigrationComponent[] {
  return module.flatMap(({ name, key }, index) => {
    const spellings = key === undefined ? [{ name }] : [{ name }, { name, key }];
    return spellings.flatMap((last) => claims.get(formatModule([...module.slice(0, index), last])) ?? []);
  });
}

function addressLines(addresses: readonly string[]): string {
  const more = addresses.length - MOST_ADDRESSES_SHOWN;
  const lines = [...addresses.slice(0, MOST_ADDRESSES_SHOWN), ...(more > 0 ? [`… and ${more} more`] : [])];
  return lines.map((line) => `    ${line}`).join('\n');
}
