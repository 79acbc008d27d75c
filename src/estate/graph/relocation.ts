import { getOrCreate, groupBy } from '../../base/collections.js';
import { type Address, type ModuleStep, unitOf } from '../../terraform/address/address.js';
import { repetitionOf } from '../../terraform/config/merge.js';
import type { Module } from '../../terraform/config/model.js';
import type { FileBlock } from '../../terraform/hcl/ast.js';
import { addressOf } from '../../terraform/hcl/query.js';

export interface Move {
  readonly from: Address;
  readonly to: Address;
  readonly part: FileBlock;
}

const movesByModule = new WeakMap<Module, ReadonlyMap<string, readonly Move[]>>();

/** A module's `moved` blocks, by the unit that each starts from. */
export function movesOf(module: Module): ReadonlyMap<string, readonly Move[]> {
  return getOrCreate(movesByModule, module, () => {
    const all = module.moved.flatMap((part): Move[] => {
      const [from, to] = [addressOf(part.block.body, 'from'), addressOf(part.block.body, 'to')];
      return from && to ? [{ from, to, part }] : [];
    });
    return groupBy(all, ({ from }) => unitOf(from));
  });
}

const movesWithin = new WeakMap<Module, boolean>();

/** Whether the module, or any that it calls, has a `moved` block. */
export function hasMoves(module: Module): boolean {
  const inChild = (): boolean => [...module.calls.values()].some((call) => call.module && hasMoves(call.module));
  return getOrCreate(movesWithin, module, () => module.moved.length > 0 || inChild());
}

function startsWith(path: readonly ModuleStep[], prefix: readonly ModuleStep[]): boolean {
  return prefix.every(({ name, key }, at) => path[at]?.name === name && path[at]?.key === key);
}

/** With no key at either end a move carries every instance, and each keeps its key. */
function afterMove(address: Address, { from, to }: Move): Address | undefined {
  const { module, resource } = address;
  if (from.resource && to.resource) {
    const whole = from.resource.key === undefined && to.resource.key === undefined;
    const sameBlock =
      resource?.mode === from.resource.mode &&
      resource.type === from.resource.type &&
      resource.name === from.resource.name;
    if (!sameBlock || module.length !== from.module.length || !startsWith(module, from.module)) return undefined;
    if (!whole && resource.key !== from.resource.key) return undefined;
    return { module: to.module, resource: { ...to.resource, key: whole ? resource.key : to.resource.key } };
  }
  const [source, target, step] = [from.module.at(-1), to.module.at(-1), module[from.module.length - 1]];
  if (from.resource || to.resource || !source || !target || step?.name !== source.name) return undefined;
  const whole = source.key === undefined && target.key === undefined;
  if (!startsWith(module, from.module.slice(0, -1)) || (!whole && step.key !== source.key)) return undefined;
  const renamed = { name: target.name, key: whole ? step.key : target.key };
  return { ...address, module: [...to.module.slice(0, -1), renamed, ...module.slice(from.module.length)] };
}

function nextMove(root: Module, address: Address, done: ReadonlySet<Move>): [Move, Address] | undefined {
  let module: Module | undefined = root;
  for (let depth = 0; module; module = module.calls.get(`module.${address.module[depth++]?.name}`)?.module) {
    if (module.moved.length === 0) continue;
    const relative = { ...address, module: address.module.slice(depth) };
    for (const move of movesOf(module).get(unitOf(relative)) ?? []) {
      const moved = done.has(move) ? undefined : afterMove(relative, move);
      if (moved) return [move, { ...moved, module: [...address.module.slice(0, depth), ...moved.module] }];
    }
  }
  return undefined;
}

/** The engine moves the only instance by itself when `count` is added or taken away. */
function afterImpliedMove(root: Module, address: Address): Address {
  const { resource } = address;
  if (!resource || (resource.key !== undefined && resource.key !== 0)) return address;
  let module: Module | undefined = root;
  for (const { name } of address.module) module = module?.calls.get(`module.${name}`)?.module;
  const declaration =
    resource.mode === 'managed' ? module?.resources.get(`${resource.type}.${resource.name}`) : undefined;
  const repetition = declaration && repetitionOf(declaration);
  if (!repetition || repetition === 'for_each') return address;
  const key = repetition === 'count' ? 0 : undefined;
  return key === resource.key ? address : { ...address, resource: { ...resource, key } };
}

/** Where an address ends up once every `moved` block is carried out. The same object comes back when nothing moves it. */
export function relocate(root: Module, start: Address): Address {
  if (!hasMoves(root)) return afterImpliedMove(root, start);
  const done = new Set<Move>();
  let address = start;
  for (let next = nextMove(root, address, done); next; next = nextMove(root, address, done)) {
    done.add(next[0]);
    address = next[1];
  }
  return afterImpliedMove(root, address);
}
