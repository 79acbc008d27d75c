import type { Notice } from '../../base/notice.js';
import { counted } from '../../base/quote.js';
import { formatResource, unitOf } from '../../terraform/address/address.js';
import { repetitionOf } from '../../terraform/config/merge.js';
import type { Module } from '../../terraform/config/model.js';
import { whereIs } from '../../terraform/hcl/position.js';
import type { Companions } from './companions.js';
import { type Holding, type Holdings, isManaged } from './holdings.js';

const APPLY_FIRST = 'Apply the monolith before you migrate, or pass --allow-existing-changes to verify and migrate.sh.';

function mismatch(where: string, message: string, remedy: string = APPLY_FIRST): Notice {
  return { kind: 'state-mismatch', level: 'warning', where, message, remedy };
}

function alwaysHasInstances(module: Module | undefined): boolean {
  return [...(module?.resources.values() ?? [])].some((resource) => repetitionOf(resource) === 'single');
}

function notApplied(root: Module, holdings: Holdings): Notice[] {
  return [...root.resources.values(), ...root.calls.values()].flatMap((declaration) => {
    const { address, parts } = declaration;
    const call = root.calls.get(address);
    const expected = repetitionOf(declaration) === 'single' && (!call || alwaysHasInstances(call.module));
    if (!expected || holdings.get(address)?.some(isManaged)) return [];
    return [
      mismatch(
        whereIs(parts[0].file, parts[0].block),
        `${address} is in the code but not in the state. Its new root will plan to create it.`,
      ),
    ];
  });
}

function isDeclared(root: Module, { settled: { address } }: Holding): boolean {
  let module: Module | undefined = root;
  for (const { name } of address.module) {
    if (!module) break;
    if (!module.calls.has(`module.${name}`)) return false;
    module = module.calls.get(`module.${name}`)?.module;
  }
  return module?.resources.has(unitOf({ module: [], resource: address })) ?? true;
}

function ofUnit(
  root: Module,
  unit: string,
  held: readonly Holding[],
  isRemoved: boolean,
  isRefactored: boolean,
): Notice[] {
  const notices: Notice[] = [];
  const orphans = held.filter((holding) => !isDeclared(root, holding));
  const first = orphans[0];
  if (first) {
    const isUnit = root.resources.has(unit) || root.calls.has(unit);
    const name = isUnit ? formatResource(first.settled.address) : unit;
    const others = isUnit && orphans.length > 1 ? ` (and ${orphans.length - 1} more in ${unit})` : '';
    const fate = isRemoved
      ? 'Its removed block moves with it.'
      : 'It moves too, and its new root will plan to destroy it.';
    notices.push(mismatch(name, `${name}${others} is in the state but not in the code. ${fate}`));
  }
  const pending = held.find(({ stored, settled }) => stored !== settled);
  if (pending && !isRefactored) {
    const message = `The state still calls it ${formatResource(pending.stored.address, pending.instances[0]?.key)}. The migration carries out the pending move in the new root.`;
    notices.push({ kind: 'state-mismatch', level: 'info', where: unit, message });
  }
  const objects = held.flatMap(({ instances }) => instances.filter(({ tainted, deposed }) => tainted || deposed));
  const deposed = objects.filter((instance) => instance.deposed).length;
  if (objects.length > deposed)
    notices.push(
      mismatch(
        unit,
        `${unit} has ${counted(objects.length - deposed, 'tainted object')}, which the next apply will replace. The mark moves with it.`,
      ),
    );
  if (deposed > 0)
    notices.push(
      mismatch(
        unit,
        `${unit} has ${counted(deposed, 'deposed object')}, which moves with it and which the next apply will destroy.`,
      ),
    );
  return notices;
}

/** Where the code and the state disagree. `refactored` units move because statesplit itself renamed them. */
export function mismatchesOf(
  root: Module,
  holdings: Holdings,
  companions: Companions,
  refactored: ReadonlyMap<string, string>,
): Notice[] {
  const inState = [...holdings].flatMap(([unit, held]) => {
    const isRemoved = companions.get(unit)?.some(({ block }) => block.type === 'removed') ?? false;
    return ofUnit(root, unit, held.filter(isManaged), isRemoved, refactored.has(unit));
  });
  return [...notApplied(root, holdings), ...inState];
}
