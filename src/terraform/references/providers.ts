import { getOrCreate } from '../../base/collections.js';
import { subjectOf } from '../address/subject.js';
import { argumentOf } from '../config/merge.js';
import type { Declaration, Module, ModuleCall } from '../config/model.js';
import { normalSource } from '../config/module.js';
import type { Expression, HclFile, ObjectEntry } from '../hcl/ast.js';
import { blocksOf, segmentsOf, unwrap } from '../hcl/query.js';

/** The providers that a child module and its own children use, as `namespace/type`. */
export interface ProviderNeeds {
  /** Those whose default configuration comes from the caller. */
  readonly inherited: ReadonlySet<string>;
  /** Those that must be installed. */
  readonly required: ReadonlySet<string>;
  /** False when some module in the tree was not downloaded. */
  readonly complete: boolean;
}

export function sourceOf(module: Module, localName: string): string {
  return module.providerSources.get(localName) ?? normalSource(localName);
}

/** The provider that a resource type implies. */
export function impliedProvider(type: string): string {
  return type.split('_', 1)[0] ?? type;
}

function chosenProvider(declaration: Declaration): string[] {
  const written = argumentOf(declaration, 'provider');
  if (written) return segmentsOf(written.attribute.value).map(({ name }) => name);
  return [impliedProvider(declaration.parts[0].block.labels[0] ?? '')];
}

/** A call's `providers` map. */
export function passedBy(
  call: Declaration,
): { file: HclFile; map: Expression; entries: readonly ObjectEntry[] } | undefined {
  const written = argumentOf(call, 'providers');
  const map = written && unwrap(written.attribute.value);
  return written && map?.kind === 'object' ? { file: written.file, map, entries: map.entries } : undefined;
}

/** That map, as pairs of the child's name and the caller's, each split at the alias. */
function passedProviders(call: ModuleCall): [string[], string[]][] {
  return (passedBy(call)?.entries ?? []).map(({ key, value }) => [
    segmentsOf(key).map(({ name }) => name),
    segmentsOf(value).map(({ name }) => name),
  ]);
}

const needsByModule = new WeakMap<Module, ProviderNeeds>();

function needsOfModule(module: Module): ProviderNeeds {
  const needs = { inherited: new Set<string>(), required: new Set(module.providerSources.values()), complete: true };
  const use = ([name = '', alias]: readonly string[]): void => {
    needs.required.add(sourceOf(module, name));
    if (alias === undefined) needs.inherited.add(sourceOf(module, name));
  };
  for (const declaration of [...module.resources.values(), ...module.readers.values()])
    use(chosenProvider(declaration));
  for (const { block } of module.checks) {
    for (const { labels } of blocksOf(block.body, 'data')) use([impliedProvider(labels[0] ?? '')]);
  }
  for (const call of module.calls.values()) {
    const child = needsOfCall(call);
    for (const [, callers] of passedProviders(call)) use(callers);
    for (const source of child.inherited) needs.inherited.add(source);
    for (const source of child.required) needs.required.add(source);
    needs.complete &&= child.complete;
  }
  for (const { parts } of module.providers.values()) {
    const { labels, body } = parts[0].block;
    const source = sourceOf(module, labels[0] ?? '');
    needs.required.add(source);
    // An empty block is an old way to ask for the caller's configuration.
    const configures = body.attributes.length + body.blocks.length > 0;
    if (configures && !argumentOf({ parts }, 'alias')) needs.inherited.delete(source);
  }
  return needs;
}

export function needsOfCall(call: ModuleCall): ProviderNeeds {
  const { module } = call;
  if (!module) return { inherited: new Set(), required: new Set(), complete: false };
  const needs = getOrCreate(needsByModule, module, () => needsOfModule(module));
  const passed = passedProviders(call).flatMap(([[name = '', alias]]) =>
    alias === undefined ? [sourceOf(module, name)] : [],
  );
  return { ...needs, inherited: new Set([...needs.inherited].filter((source) => !passed.includes(source))) };
}

/** The root's provider block for a source and alias. Two local names for one source share it. */
export function providerBlockFor(root: Module, source: string, alias: string | undefined): string | undefined {
  for (const address of root.providers.keys()) {
    const { name, alias: declaredAlias } = subjectOf(address);
    const declared = sourceOf(root, name);
    // States from before provider sources name only the type.
    const same = source.startsWith('-/') ? declared.endsWith(source.slice(1)) : declared === source;
    if (same && declaredAlias === alias) return address;
  }
  return undefined;
}
