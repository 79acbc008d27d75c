// Keeps the order that `depends_on` gave: on the call, on its outputs, and on the blocks that waited for it.

import { getOrCreate, groupBy, unique } from '../../base/collections.js';
import { isKind } from '../../terraform/address/subject.js';
import { argumentOf } from '../../terraform/config/merge.js';
import type { Declaration, Module } from '../../terraform/config/model.js';
import type { Attribute, Expression, HclFile } from '../../terraform/hcl/ast.js';
import { segmentsOf, unwrap } from '../../terraform/hcl/query.js';
import { ALL } from '../../terraform/references/demand.js';
import { type Reference, referencesInValue } from '../../terraform/references/references.js';
import { separatorOf } from './editor.js';
import { dottedNames, itemsOf, referencesOf } from './mentions.js';
import { type Opening, warn } from './model.js';
import { outputRead } from './outputs.js';
import { withoutItems } from './removal.js';

/** The blocks and variables that references lead to, through any locals. */
function throughLocals(module: Module, seeds: readonly Reference[]): Reference[] {
  const queue = [...seeds];
  const entered = new Set<string>();
  for (const { address } of queue) {
    const local = entered.has(address) ? undefined : module.locals.get(address)?.parts.at(-1);
    entered.add(address);
    if (local) for (const next of referencesInValue(local.file, local.attribute.value, ALL, '')) queue.push(next);
  }
  return queue.filter(({ address }) => !module.locals.has(address));
}

function awaited(declaration: Declaration): string[] {
  return referencesOf(declaration).flatMap(({ kind, address }) => (kind === 'order' ? [address] : []));
}

function listedIn(list: Attribute): string[] {
  return itemsOf(list.value).map((item) => dottedNames(item));
}

function hasOwnProviders(module: Module | undefined): boolean {
  return (
    !!module && (module.providers.size > 0 || [...module.calls.values()].some((call) => hasOwnProviders(call.module)))
  );
}

function waitingBlocks({ resources, readers, calls }: Module): Declaration[] {
  return [...resources.values(), ...readers.values(), ...calls.values()].filter(
    ({ address }) => !isKind(address, 'action'),
  );
}

/** Writes a `depends_on` list again with `added` in front, and with the items that name the call replaced. */
function rewriteList(
  { editor }: Opening,
  file: HclFile,
  list: Attribute,
  added: readonly string[],
  replaced: ReadonlyMap<number, readonly string[]>,
): void {
  const [tuple, items] = [unwrap(list.value), itemsOf(list.value)];
  const joined = (addresses: readonly string[], separator: string): string =>
    addresses.map((address) => (file.syntax === 'json' ? JSON.stringify(address) : address)).join(separator);
  const first = items.find(({ start }) => replaced.get(start)?.length !== 0);
  if (!first) {
    editor.edit(file, { ...tuple, text: `[${joined(added, ', ')}]` });
    return;
  }
  const separator = separatorOf(file, tuple, first, ',');
  if (added.length > 0)
    editor.edit(file, { start: first.start, end: first.start, text: joined(added, separator) + separator });
  editor.edit(file, ...withoutItems(tuple, items, ({ start }) => replaced.get(start)?.length === 0));
  for (const item of items) {
    const addresses = replaced.get(item.start);
    if (addresses?.length) editor.edit(file, { ...item, text: joined(addresses, separator) });
  }
}

/** Those that must also wait for something, by declaration. */
function additions(opening: Opening, readsInside: ReadonlyMap<string, readonly string[]>): Map<Declaration, string[]> {
  const { config, call, module, members, original } = opening;
  const added = new Map<Declaration, string[]>();
  const before = awaited(call);
  // A resource that reads another of the module waits through that one.
  for (const declaration of before.length > 0 ? waitingBlocks(module) : [])
    if (!readsInside.get(declaration.address)?.length) added.set(declaration, before);

  const waitingOutputs = [...module.outputs.values()].filter((output) => awaited(output).length > 0);
  for (const reader of waitingOutputs.length > 0 ? waitingBlocks(config.root) : []) {
    const read = throughLocals(config.root, referencesOf(reader))
      .filter(({ address, kind }) => address === call.address && kind === 'value')
      .map(outputRead);
    const wanted = waitingOutputs
      .filter(({ address }) => read.includes(address) || read.includes(undefined))
      .flatMap(awaited);
    const addresses = unique(wanted.flatMap((address) => members.get(address) ?? []));
    if (addresses.length === 0 || reader === call) continue;
    if (!hasOwnProviders(config.root.calls.get(reader.address)?.module)) added.set(reader, addresses);
    else {
      const { file, block } = reader.parts[0];
      const message = `${reader.address} waited for ${addresses.join(', ')} through an output of ${original}. It no longer does, as a module with provider blocks cannot take depends_on.`;
      warn(opening, file, block, message, 'Apply those first when you change both.');
    }
  }
  return added;
}

export function keepOrder(opening: Opening): void {
  const { module, members, editor } = opening;
  const readsInside = new Map(
    Array.from(module.resources, ([address, resource]) => [
      address,
      referencesOf(resource).flatMap((read) =>
        read.address !== address && module.resources.has(read.address) ? [read.address] : [],
      ),
    ]),
  );
  const lists = new Map<Attribute, { file: HclFile; added: string[]; replaced: Map<number, string[]> }>();
  const changesTo = (file: HclFile, list: Attribute): { added: string[]; replaced: Map<number, string[]> } =>
    getOrCreate(lists, list, () => ({ file, added: [], replaced: new Map() }));

  for (const [declaration, addresses] of additions(opening, readsInside)) {
    const existing = argumentOf(declaration, 'depends_on');
    // An item of the module's own list may be about to get a new name, and so only look the same.
    const listed = existing && opening.config.root.files.includes(existing.file) ? listedIn(existing.attribute) : [];
    if (existing)
      changesTo(existing.file, existing.attribute).added.push(
        ...addresses.filter((address) => !listed.includes(address)),
      );
    else
      editor.addArgument(declaration.parts[0], {
        name: 'depends_on',
        native: `[${addresses.join(', ')}]`,
        json: addresses,
      });
  }

  const read = new Set([...readsInside.values()].flat());
  const last = waitingBlocks(module).flatMap(({ address }) => (read.has(address) ? [] : [address]));
  const ofOutput = (output: Declaration): string[] =>
    throughLocals(module, referencesOf(output)).map(({ address }) => address);
  const waits = opening.outer.flatMap((reference) => (reference.kind === 'order' ? [reference] : []));
  for (const [list, references] of groupBy(waits, ({ list }) => list)) {
    const listed = new Set(listedIn(list));
    for (const { file, span } of references) {
      const name = segmentsOf(span as Expression)[2]?.name;
      const output = module.outputs.get(`output.${name}`);
      const addresses = unique((output ? ofOutput(output) : last).flatMap((address) => members.get(address) ?? []));
      changesTo(file, list).replaced.set(
        span.start,
        addresses.filter((address) => !listed.has(address)),
      );
      for (const address of addresses) listed.add(address);
    }
  }
  for (const [list, { file, added, replaced }] of lists) rewriteList(opening, file, list, added, replaced);
}
