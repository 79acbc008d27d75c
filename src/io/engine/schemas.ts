import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getOrCreate } from '../../base/collections.js';
import type { Engine } from '../../terraform/config/engine.js';
import type { SchemaLookup } from '../../terraform/config/model.js';
import { type JsonObject, objectOrEmpty } from '../../terraform/state/values.js';
import { diskTree } from '../source-tree.js';
import { dataDirectory } from './workspace.js';

/** Asks in an empty root, since the real one would have the engine open its backend. An empty answer is no error. */
function askFor(source: string, plugins: string, { command }: Engine): JsonObject {
  const cwd = mkdtempSync(join(tmpdir(), 'statesplit-'));
  const kept = Object.entries(process.env).filter(([name]) => !/^TF_(?!CLI_CONFIG_FILE$)/.test(name));
  const options = { cwd, env: { ...Object.fromEntries(kept), CHECKPOINT_DISABLE: '1' }, maxBuffer: 2 ** 29 };
  try {
    writeFileSync(join(cwd, 'main.tf.json'), JSON.stringify({ terraform: { required_providers: { it: { source } } } }));
    spawnSync(command, ['init', '-input=false', `-plugin-dir=${plugins}`], options);
    const printed = spawnSync(command, ['providers', 'schema', '-json'], options).stdout.toString();
    return objectOrEmpty(objectOrEmpty(JSON.parse(printed).provider_schemas)[source]);
  } catch {
    return {};
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** The schemas of the providers that `init` has installed for a root. Each is read when first needed: a cloud's takes seconds. */
export function installedSchemas(directory: string, engine: Engine): SchemaLookup {
  const plugins = join(dataDirectory(directory), 'providers');
  const tree = diskTree(plugins);
  const below = (paths: readonly string[]): string[] =>
    paths.flatMap((path) => tree.list(path).map((name) => `${path}/${name}`));
  const read = new Map<string, JsonObject>();
  return (mode, type) => {
    const sources = below(below(tree.list('.'))).filter(
      (source) => source.split('/')[2]?.split('-')[0] === type.split('_')[0],
    );
    const schemas = sources.map((source) => getOrCreate(read, source, () => askFor(source, plugins, engine)));
    const found = schemas
      .map((all) => objectOrEmpty(all[mode === 'data' ? 'data_source_schemas' : 'resource_schemas'])[type])
      .find(Boolean);
    return found ? objectOrEmpty(objectOrEmpty(found).block) : undefined;
  };
}
