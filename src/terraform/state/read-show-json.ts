import type { JsonCursor } from './json-cursor.js';
import type { PathStep } from './model.js';
import type { ResourceEntry, ResourceTable } from './resource-table.js';
import { readInstanceKey, readOutputs, StoredInstance, type StoredOutput } from './stored-instance.js';
import { objectOrEmpty, stringsIn } from './values.js';

/** Reads the `values` that `show -json` prints, and returns the outputs. */
export function readShownValues(cursor: JsonCursor, table: ResourceTable): StoredOutput[] {
  let outputs: StoredOutput[] = [];
  const entries: ResourceEntry[] = [];
  cursor.members('"values"', (key) => {
    if (key === 'outputs') outputs = readOutputs(cursor);
    else if (key === 'root_module') readModule(cursor, entries);
    else cursor.skip();
  });
  for (const entry of entries) table.add(entry);
  return outputs;
}

function readModule(cursor: JsonCursor, all: ResourceEntry[]): void {
  let module = '';
  const own: ResourceEntry[] = [];
  const nested: ResourceEntry[] = [];
  cursor.members('a module', (key) => {
    if (key === 'address') module = cursor.text('"address"');
    else if (key === 'resources') cursor.items('"resources"', () => own.push(readObject(cursor)));
    else if (key === 'child_modules') cursor.items('"child_modules"', () => readModule(cursor, nested));
    else cursor.skip();
  });
  for (const entry of own) all.push({ ...entry, module });
  for (const entry of nested) all.push(entry);
}

function readObject(cursor: JsonCursor): ResourceEntry {
  const start = cursor.offset();
  const head = { mode: '', type: '', name: '', provider: '' };
  const instance = new StoredInstance(cursor.bytes);
  let dependencies: string[] = [];
  cursor.members('a resource', (key) => {
    if (key === 'mode' || key === 'type' || key === 'name') head[key] = cursor.text(`"${key}"`);
    else if (key === 'provider_name') head.provider = cursor.text('"provider_name"');
    else if (key === 'index') instance.key = readInstanceKey(cursor);
    else if (key === 'values') instance.attributesSpan = cursor.span();
    else if (key === 'identity') instance.identitySpan = cursor.span();
    else if (key === 'sensitive_values') instance.sensitivePaths = markedPaths(cursor.value());
    else if (key === 'depends_on') dependencies = stringsIn(cursor.value());
    else if (key === 'tainted') instance.tainted = cursor.value() === true;
    else if (key === 'deposed_key') instance.deposed = cursor.text('"deposed_key"') !== '';
    else cursor.skip();
  });
  const span = { start, end: cursor.passed() };
  return { ...head, span, module: '', instances: [instance], dependencies, legacyDependencies: [] };
}

/** `sensitive_values` has the shape of the values, with `true` at each secret. */
function markedPaths(marks: unknown): PathStep[][] {
  if (marks === true) return [[]];
  if (Array.isArray(marks))
    return marks.flatMap((item, index) => markedPaths(item).map((path) => [{ index }, ...path]));
  return Object.entries(objectOrEmpty(marks)).flatMap(([attribute, item]) =>
    markedPaths(item).map((path) => [{ attribute }, ...path]),
  );
}
