// A root's backend comes in layers, as the monolith's did: the block, then each environment's files over it.

import { required, unique } from '../../base/collections.js';
import type { Environment } from '../../estate/environment.js';
import type { Backend } from '../../terraform/backend/model.js';
import { parsePair } from '../../terraform/backend/partial.js';
import { mapSettings } from '../../terraform/backend/settings.js';
import type { HclFile } from '../../terraform/hcl/ast.js';
import type { EnvironmentBackends } from './split.js';

/** What one block or file should hold. */
export type Layer = Pick<Backend, 'type' | 'settings' | 'expressions'>;

export interface Layers {
  readonly block: Layer;
  /** By the path of the monolith's file. */
  readonly files: ReadonlyMap<string, { readonly file: HclFile; readonly layer: Layer }>;
  /** For each environment, what no block or file of the monolith's can carry. */
  readonly remainders: readonly Layer[];
}

const BLOCK = '';

/** The file that has the last word on a setting, or the block. A `NAME=VALUE` has no place to be rewritten in. */
function sourceOf({ backendConfig, backendFiles }: Environment, setting: string): string | undefined {
  const item = backendConfig.findLast((given) => {
    if (given.includes('=')) return setting in parsePair(given);
    const { attributes = [], blocks = [] } = backendFiles.find(({ path }) => path === given)?.body ?? {};
    return attributes.some(({ name }) => name === setting) || blocks.some(({ type }) => type === setting);
  });
  return item?.includes('=') ? undefined : (item ?? BLOCK);
}

function only({ type, settings, expressions = {} }: Layer, names: readonly string[]): Layer {
  const kept = <T>(value: T, name: string): T | undefined => (names.includes(name) ? value : undefined);
  return {
    type,
    settings: mapSettings(settings, kept),
    expressions: mapSettings(expressions, kept) as Record<string, string>,
  };
}

/** Each setting stays in the layer that gave it, as long as all the environments that take it from there agree. */
export function layersOf(all: readonly EnvironmentBackends[], component: string): Layers {
  const wanted = all.map(({ environment, components }) => ({
    environment,
    backend: required(components.get(component), `backend of ${component}`).backend,
  }));
  const { type } = required(wanted[0], 'an environment').backend;
  const names = unique(wanted.flatMap(({ backend }) => Object.keys({ ...backend.settings, ...backend.expressions })));
  const layerOf = (source: string): Layer => {
    const parts = names.flatMap((name) => {
      const takers = wanted.filter(({ environment }) => sourceOf(environment, name) === source);
      const codes = takers.map(({ backend }) => backend.expressions?.[name] ?? JSON.stringify(backend.settings[name]));
      return takers[0] && unique(codes).length === 1 ? [only(takers[0].backend, [name])] : [];
    });
    return {
      type,
      settings: Object.assign({}, ...parts.map(({ settings }) => settings)),
      // A file for `init` holds plain values.
      expressions: source === BLOCK ? Object.assign({}, ...parts.map(({ expressions }) => expressions)) : {},
    };
  };
  const block = layerOf(BLOCK);
  const files = new Map(
    wanted.flatMap(({ environment }) =>
      environment.backendFiles.map((file) => [file.path, { file, layer: layerOf(file.path) }] as const),
    ),
  );
  const remainders = wanted.map(({ environment, backend }) => {
    const isCarried = (name: string): boolean => {
      const source = sourceOf(environment, name);
      const layer = source === BLOCK ? block : files.get(source ?? BLOCK)?.layer;
      return layer !== undefined && name in { ...layer.settings, ...layer.expressions };
    };
    return only(
      { ...backend, expressions: {} },
      names.filter((name) => !isCarried(name)),
    );
  });
  return { block, files, remainders };
}
