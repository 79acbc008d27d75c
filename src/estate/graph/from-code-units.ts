import { getOrCreate, sum } from '../../base/collections.js';
import { isKind } from '../../terraform/address/subject.js';
import { argumentOf, repetitionOf } from '../../terraform/config/merge.js';
import type { Declaration, Module } from '../../terraform/config/model.js';
import type { Expression } from '../../terraform/hcl/ast.js';
import { literalValue, staticKey } from '../../terraform/hcl/literal.js';
import { placeOf } from '../../terraform/hcl/position.js';
import { unwrap } from '../../terraform/hcl/query.js';
import type { Code } from '../../terraform/references/code.js';
import { unitFromState } from './from-state-units.js';
import { type Holding, isManaged } from './holdings.js';
import type { Unit } from './model.js';

const typesByModule = new WeakMap<Module, ReadonlyMap<string, number>>();

function typesIn(module: Module): ReadonlyMap<string, number> {
  return getOrCreate(typesByModule, module, () => {
    const types = new Map<string, number>();
    const add = (type: string, amount: number): unknown => types.set(type, (types.get(type) ?? 0) + amount);
    for (const { parts } of module.resources.values()) add(parts[0].block.labels[0] ?? '', 1);
    for (const call of module.calls.values())
      for (const [type, amount] of call.module ? typesIn(call.module) : []) add(type, amount);
    return types;
  });
}

/** One entry of a map that may be only partly known, as in `merge(local.tags, { Team = "data" })`. */
function entryOf(code: Code, written: Expression, key: string, depth: number): unknown {
  const value = unwrap(written);
  if (value.kind === 'object') {
    const entry = value.entries.findLast((one) => String(literalValue(one.key)).toLowerCase() === key);
    return entry && literalValue(entry.value, code.resolve);
  }
  if (value.kind === 'call' && value.name === 'merge') {
    return value.args.map((argument) => entryOf(code, argument, key, depth)).findLast((found) => found !== undefined);
  }
  const isLocal =
    value.kind === 'traversal' &&
    value.base.kind === 'variable' &&
    value.base.name === 'local' &&
    value.steps.length === 1;
  const local =
    isLocal && depth < 10 ? code.root.locals.get(`local.${staticKey(value.steps[0])}`)?.parts.at(-1) : undefined;
  if (local) return entryOf(code, local.attribute.value, key, depth + 1);
  return Object.entries(literalValue(value, code.resolve) ?? {}).find(([name]) => name.toLowerCase() === key)?.[1];
}

function tagInCode(code: Code, declaration: Declaration, key: string): string | undefined {
  const holder = argumentOf(declaration, 'tags') ?? argumentOf(declaration, 'labels');
  const value = holder && entryOf(code, holder.attribute.value, key.toLowerCase(), 0);
  return typeof value === 'string' ? value : undefined;
}

export function unitFromCode(
  code: Code,
  address: string,
  heldByEach: readonly (readonly Holding[])[],
  formerAddress: string | undefined,
): Unit {
  const kind = isKind(address, 'module') ? 'module' : 'resource';
  const resources = heldByEach.flat().map(({ settled }) => settled);
  // Limits and sizes are about one state, so the environment with the most counts.
  const counts = heldByEach.map((held) => sum(held.filter(isManaged), ({ instances }) => instances.length));
  const stored = { ...unitFromState({ address, formerAddress, kind, resources }), instances: Math.max(...counts) };
  const declaration = code.declarationOf(address);
  if (!declaration) return stored;
  const call = code.root.calls.get(address);
  const { file, block } = declaration.parts[0];
  const declared = (): Unit['types'] | undefined =>
    call ? call.module && typesIn(call.module) : new Map([[block.labels[0] ?? '', 1]]);
  return {
    address,
    formerAddress,
    kind,
    instances: stored.instances,
    // A module's code also lists what its variables switch off, so the state says better what it holds.
    types: stored.types.size > 0 ? stored.types : (declared() ?? stored.types),
    source: call?.source,
    repetition: repetitionOf(declaration),
    place: placeOf(file, block),
    tag: (key) => (stored.instances > 0 ? stored.tag(key) : tagInCode(code, declaration, key)),
  };
}
