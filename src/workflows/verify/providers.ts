import { existsSync, readdirSync } from 'node:fs';
import pLimit from 'p-limit';
import type { EngineResult } from '../../io/engine/run.js';
import type { Environment } from '../../terraform/config/engine.js';

type Init = (args: readonly string[], env?: Environment) => Promise<EngineResult>;

const LACKS_PROVIDER = /Failed to (query available|resolve|install) provider/;

/**
 * Runs `init` so that each provider is fetched once at most: those in `installed` are linked with no
 * request to a registry, and others go through `cache`.
 */
export function providerInstaller(installed: readonly string[], cache: string): (init: Init) => Promise<EngineResult> {
  const present = installed.filter((directory) => existsSync(directory));
  // The engine's cache is not safe for two writers, nor for a reader beside a writer.
  const alone = pLimit(1);
  const offline = async (init: Init, directories: readonly string[]): Promise<EngineResult | undefined> => {
    const result = await init(
      directories.map((directory) => `-plugin-dir=${directory}`),
      { TF_PLUGIN_CACHE_DIR: undefined },
    );
    return result.status !== 0 && result.says(LACKS_PROVIDER) ? undefined : result;
  };
  const fetch = (init: Init): Promise<EngineResult> =>
    init([], { TF_PLUGIN_CACHE_DIR: process.env.TF_PLUGIN_CACHE_DIR || cache });
  return async (init) =>
    (present.length > 0 ? await offline(init, present) : undefined) ??
    alone(
      async () => (readdirSync(cache).length > 0 ? await offline(init, [...present, cache]) : undefined) ?? fetch(init),
    );
}
