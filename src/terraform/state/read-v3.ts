import { formatModule } from '../address/address.js';
import type { JsonCursor } from './json-cursor.js';
import type { ResourceEntry, ResourceTable } from './resource-table.js';
import { readOutputs, StoredInstance, type StoredOutput } from './stored-instance.js';
import { stringsIn } from './values.js';

const RESOURCE_KEY = /^(data\.)?([^.]+)\.([^.]+)(?:\.(\d+))?$/;

/** Reads the `modules` of a state from Terraform 0.7 to 0.11, and returns the root's outputs. */
export function readV3Modules(cursor: JsonCursor, table: ResourceTable): StoredOutput[] {
  let rootOutputs: StoredOutput[] = [];
  cursor.items('"modules"', () => {
    let module = '';
    let outputs: StoredOutput[] = [];
    const entries: ResourceEntry[] = [];
    cursor.members('a module', (key) => {
      if (key === 'path')
        module = formatModule(
          stringsIn(cursor.value())
            .slice(1)
            .map((name) => ({ name })),
        );
      else if (key === 'outputs') outputs = readOutputs(cursor);
      else if (key === 'resources') cursor.members('"resources"', (name) => entries.push(readResource(cursor, name)));
      else cursor.skip();
    });
    for (const entry of entries) table.add({ ...entry, module });
    if (module === '') rootOutputs = outputs;
  });
  return rootOutputs;
}

function readResource(cursor: JsonCursor, resourceKey: string): ResourceEntry {
  const start = cursor.offset();
  const [, data, type = '', name = '', index] = RESOURCE_KEY.exec(resourceKey) ?? [];
  const instances: StoredInstance[] = [];
  let provider = '';
  let legacyDependencies: string[] = [];
  const readObject = (deposed: boolean): void => {
    const instance = new StoredInstance(cursor.bytes);
    let present = false;
    cursor.members('an instance', (key) => {
      present = true;
      if (key === 'attributes') instance.flatSpan = cursor.span();
      else if (key === 'tainted') instance.tainted = cursor.value() === true;
      else cursor.skip();
    });
    if (present) instances.push(Object.assign(instance, { deposed, key: index ? Number(index) : undefined }));
  };
  cursor.members('a resource', (key) => {
    if (key === 'primary') readObject(false);
    else if (key === 'deposed') cursor.items('"deposed"', () => readObject(true));
    else if (key === 'provider') provider = cursor.text('"provider"');
    else if (key === 'depends_on') legacyDependencies = stringsIn(cursor.value());
    else cursor.skip();
  });
  const span = { start, end: cursor.passed() };
  const mode = data ? 'data' : 'managed';
  return { span, module: '', mode, type, name, provider, instances, dependencies: [], legacyDependencies };
}
