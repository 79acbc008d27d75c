import { getOrCreate, unique } from '../../base/collections.js';
import { formatModule, formatResource, type ModuleStep, type ResourceAddress } from '../address/address.js';
import { parseAddress } from '../address/parse.js';
import { type ByteSpan, JsonFault } from './json-cursor.js';
import type { ProviderReference, State, StateResource } from './model.js';
import { engineOfProviders, parseProviderReference } from './provider-reference.js';
import type { StoredInstance } from './stored-instance.js';

/** Where a resource lies in a version 4 file, and where the run of its instances does. */
export interface EntrySpan extends ByteSpan {
  readonly instances: ByteSpan & { readonly count: number };
}

export interface StoredResource extends StateResource {
  readonly instances: readonly StoredInstance[];
  /** Its entries in a version 4 file: one, unless the file was merged by hand. */
  readonly entries: readonly EntrySpan[];
}

/** A resource, or some of its instances, as one of the state forms lists it. */
export interface ResourceEntry {
  readonly span: ByteSpan;
  readonly module: string;
  readonly mode: string;
  readonly type: string;
  readonly name: string;
  readonly provider: string;
  readonly instances: readonly StoredInstance[];
  readonly dependencies: readonly string[];
  /** Before 0.12.14: relative to the resource's module, and with keys. */
  readonly legacyDependencies: readonly string[];
}

interface Row {
  readonly address: ResourceAddress;
  readonly provider: ProviderReference;
  readonly entries: EntrySpan[];
  readonly instances: StoredInstance[];
  dependencies: string[];
}

const NAME = /^[^.[\]"\s\p{Cc}]+$/u;
const LEGACY_DEPENDENCY = /^(?!(?:local|var|count|path|self)\.)(?:data\.)?[^.[]+\.[^.[]+/;

/** Gathers entries into resources. Equal modules, providers and dependencies share one object. */
export class ResourceTable {
  private readonly rows = new Map<string, Row>();
  private readonly modules = new Map<string, readonly ModuleStep[]>([['', []]]);
  private readonly providers = new Map<string, ProviderReference>();
  private readonly names = new Map<string, string>();

  add(entry: ResourceEntry): void {
    const first = entry.instances[0];
    const last = entry.instances.at(-1);
    if (!first || !last) return;
    const address = this.addressOf(entry);
    const instances = { start: first.start, end: last.end, count: entry.instances.length };
    const span = { start: entry.span.start, end: entry.span.end, instances };
    const dependencies = entry.dependencies.map((dependency) => this.shared(dependency));
    for (const dependency of entry.legacyDependencies) {
      const target = LEGACY_DEPENDENCY.exec(dependency)?.[0];
      const prefix = formatModule(address.module.map(({ name }) => ({ name })));
      if (target) dependencies.push(this.shared(prefix ? `${prefix}.${target}` : target));
    }
    const key = formatResource(address);
    const row = this.rows.get(key);
    if (row) {
      row.entries.push(span);
      for (const instance of entry.instances) row.instances.push(instance);
      for (const dependency of dependencies) row.dependencies.push(dependency);
      return;
    }
    // A copy takes its exact size, where a list built by `push` has room for 16 more.
    this.rows.set(key, {
      address,
      provider: this.providerOf(entry),
      entries: [span],
      instances: entry.instances.slice(),
      dependencies,
    });
  }

  finish(): { resources: StoredResource[]; writtenBy: State['writtenBy'] } {
    const resources = [...this.rows.values()];
    for (const row of resources) {
      if (new Set(row.dependencies).size < row.dependencies.length) row.dependencies = unique(row.dependencies);
      if (row.instances.length > 1) refuseDuplicates(row);
    }
    return { resources, writtenBy: engineOfProviders([...this.providers.keys()]) };
  }

  private addressOf({ span, module, mode, type, name }: ResourceEntry): ResourceAddress {
    if (mode !== 'managed' && mode !== 'data' && mode !== 'ephemeral') {
      throw new JsonFault('shape', span.start, 'the mode of this resource is neither "managed" nor "data"');
    }
    if (!NAME.test(type) || !NAME.test(name)) {
      throw new JsonFault('shape', span.start, 'this resource has no valid type and name');
    }
    const steps = getOrCreate(this.modules, module, () => {
      const parsed = parseAddress(module);
      if (parsed && !parsed.resource) return parsed.module;
      throw new JsonFault('shape', span.start, 'the module of this resource is not a module address');
    });
    return { module: steps, mode, type: this.shared(type), name };
  }

  private providerOf({ provider, type }: ResourceEntry): ProviderReference {
    return getOrCreate(this.providers, provider || `.${type}`, () => parseProviderReference(provider, type));
  }

  private shared(text: string): string {
    const known = this.names.get(text);
    if (known === undefined) this.names.set(text, text);
    return known ?? text;
  }
}

function refuseDuplicates({ address, instances, entries }: Row): void {
  const keys = new Set<unknown>();
  for (const { key, deposed } of instances) {
    if (deposed) continue;
    if (keys.has(key))
      throw new JsonFault('shape', entries.at(-1)?.start ?? 0, `${formatResource(address, key)} is listed twice`);
    keys.add(key);
  }
}
