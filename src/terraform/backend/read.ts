import { StatesplitError } from '../../base/diagnostic.js';
import type { Body, FileBlock, HclFile } from '../hcl/ast.js';
import { literalValue, type Resolver, type Value } from '../hcl/literal.js';
import { textOf, whereIs } from '../hcl/position.js';
import { blocksOf } from '../hcl/query.js';
import { readEncryption, stateMethod } from './encryption.js';
import { kindOf } from './kinds.js';
import type { Backend, Settings } from './model.js';
import { parsePair } from './partial.js';
import { mapSettings, sameSetting, toSetting } from './settings.js';

export interface BackendSources {
  /** The root's `terraform` blocks, overrides last. */
  readonly settings: readonly FileBlock[];
  /** `--backend-config`, in order. */
  readonly partial?: readonly ({ readonly file: HclFile } | { readonly pair: string })[] | undefined;
  /** The text of `.terraform/terraform.tfstate`, where `init` keeps the partial configuration that it was given. */
  readonly saved?: string | undefined;
  readonly environment: Readonly<Record<string, string | undefined>>;
  readonly resolve?: Resolver | undefined;
}

function readBody(body: Body, resolve: Resolver | undefined): Settings {
  const attributes = body.attributes.map(({ name, value }) => [name, toSetting(literalValue(value, resolve))]);
  const blocks = body.blocks.map((block) => [block.type, readBody(block.body, resolve)]);
  return Object.fromEntries([...attributes, ...blocks].filter(([, value]) => value !== undefined));
}

/** A file that is not what `init` writes is passed over: the engine would refuse it, and say why. */
function readSaved(text: string | undefined, type: string): Settings {
  try {
    const { backend } = JSON.parse(text ?? '') as { backend: { type: string; config: Value } };
    const config = backend.type === type ? (toSetting(backend.config) as Settings) : {};
    return mapSettings(config, (value) =>
      typeof value === 'object' && Object.keys(value).length === 0 ? undefined : value,
    );
  } catch {
    return {};
  }
}

function readEnvironment(type: string, { environment }: BackendSources): Settings {
  return mapSettings(kindOf(type).fromEnvironment ?? {}, (variable) => environment[String(variable)] || undefined);
}

/** JSON spells a nested block as an object, or as a list of one. */
function withBlocksAsObjects(type: string, settings: Settings): Settings {
  return mapSettings(settings, (value, name) =>
    kindOf(type).blocks?.includes(name) && Array.isArray(value) ? value[0] : value,
  );
}

function expressionsOf({ file, block }: FileBlock, written: Settings, given: Settings): Record<string, string> {
  const stands = (name: string): boolean =>
    !(name in given) || !(name in written) || sameSetting(written[name], given[name]);
  const computed = block.body.attributes.filter(({ name, value }) => literalValue(value) === undefined && stands(name));
  return Object.fromEntries(
    file.syntax === 'json' ? [] : computed.map(({ name, value }) => [name, textOf(file, value)]),
  );
}

/** If a `state_store` were ignored, it would make the root look as if its state were local. */
function refuseStateStore(settings: readonly FileBlock[]): void {
  for (const { file, block } of settings) {
    const [store] = blocksOf(block.body, 'state_store');
    if (!store) continue;
    throw new StatesplitError({
      code: 'state-store-unsupported',
      where: whereIs(file, store),
      cause: 'A provider keeps this state, through `state_store`, so no location can be derived for a new root.',
      remedy: 'Move the state to a backend with `terraform init -migrate-state`, and split it there.',
    });
  }
}

/** The backend as the engine would settle it: the environment, then the block, then partial configuration. */
export function readBackend(sources: BackendSources): Backend {
  refuseStateStore(sources.settings);
  const candidates = sources.settings.flatMap(({ file, block }) =>
    block.body.blocks
      .filter(({ type }) => type === 'backend' || type === 'cloud')
      .map((inner): FileBlock => ({ file, block: inner })),
  );
  const declared = candidates.at(-1);
  const encryption = readEncryption(sources.settings, sources.environment.TF_ENCRYPTION);
  const method = stateMethod(encryption);
  const encrypted = method !== undefined && !method.startsWith('method.unencrypted.');
  // Without a block, the engine ignores partial configuration.
  if (!declared) return { type: 'local', settings: {}, declared, encryption, encrypted };

  const type = declared.block.labels[0] ?? 'cloud';
  const written = readBody(declared.block.body, sources.resolve);
  const partial = (sources.partial ?? []).map((item) =>
    'pair' in item ? parsePair(item.pair) : readBody(item.file.body, sources.resolve),
  );
  const given: Settings = partial.length > 0 ? Object.assign({}, ...partial) : readSaved(sources.saved, type);
  return {
    type,
    settings: withBlocksAsObjects(type, { ...readEnvironment(type, sources), ...written, ...given }),
    declared,
    overridden: candidates.slice(0, -1),
    expressions: expressionsOf(declared, written, given),
    encryption,
    encrypted,
  };
}
