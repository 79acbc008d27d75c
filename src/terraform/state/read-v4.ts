import { type ByteSpan, type JsonCursor, parseSpan } from './json-cursor.js';
import type { PathStep } from './model.js';
import type { ResourceTable } from './resource-table.js';
import { readInstanceKey, StoredInstance } from './stored-instance.js';
import { listOrEmpty, objectOrEmpty, stringsIn } from './values.js';

/** What the instances of one resource say about the resource. */
interface Shared {
  provider: string;
  readonly dependencies: ByteSpan[];
  readonly legacyDependencies: ByteSpan[];
}

export function readV4Resources(cursor: JsonCursor, table: ResourceTable): void {
  cursor.items('"resources"', () => {
    const start = cursor.offset();
    const head = { module: '', mode: '', type: '', name: '' };
    const shared: Shared = { provider: '', dependencies: [], legacyDependencies: [] };
    const instances: StoredInstance[] = [];
    cursor.members('a resource', (key) => {
      if (key === 'module' || key === 'mode' || key === 'type' || key === 'name') head[key] = cursor.text(`"${key}"`);
      else if (key === 'provider') shared.provider = cursor.text('"provider"') || shared.provider;
      else if (key === 'instances') cursor.items('"instances"', () => instances.push(readInstance(cursor, shared)));
      else cursor.skip();
    });
    table.add({
      span: { start, end: cursor.passed() },
      module: head.module,
      mode: head.mode,
      type: head.type,
      name: head.name,
      provider: shared.provider,
      instances,
      dependencies: addressesIn(cursor.bytes, shared.dependencies),
      legacyDependencies: addressesIn(cursor.bytes, shared.legacyDependencies),
    });
  });
}

function readInstance(cursor: JsonCursor, shared: Shared): StoredInstance {
  const instance = new StoredInstance(cursor.bytes);
  instance.start = cursor.offset();
  cursor.members('an instance', (key) => {
    if (key === 'attributes') instance.attributesSpan = cursor.span();
    else if (key === 'index_key') instance.key = readInstanceKey(cursor);
    else if (key === 'dependencies') addUnlessRepeated(cursor, shared.dependencies);
    else if (key === 'sensitive_attributes') readSensitivePaths(cursor, instance);
    else if (key === 'identity') instance.identitySpan = cursor.span();
    else if (key === 'status') instance.tainted = cursor.text('"status"') === 'tainted';
    else if (key === 'deposed') instance.deposed = cursor.text('"deposed"') !== '';
    else if (key === 'attributes_flat') instance.flatSpan = cursor.span();
    else if (key === 'depends_on') addUnlessRepeated(cursor, shared.legacyDependencies);
    else if (key === 'provider') shared.provider = cursor.text('"provider"') || shared.provider;
    else cursor.skip();
  });
  instance.end = cursor.passed();
  return instance;
}

/** The instances of a resource nearly always repeat one long list, which need be parsed only once. */
function addUnlessRepeated(cursor: JsonCursor, spans: ByteSpan[]): void {
  const span = cursor.span();
  const last = spans.at(-1);
  if (!last || cursor.bytes.compare(cursor.bytes, last.start, last.end, span.start, span.end) !== 0) spans.push(span);
}

function addressesIn(bytes: Buffer, spans: readonly ByteSpan[]): string[] {
  const [only] = spans;
  if (only && spans.length === 1) return stringsIn(parseSpan(bytes, only));
  return spans.flatMap((span) => stringsIn(parseSpan(bytes, span)));
}

function readSensitivePaths(cursor: JsonCursor, instance: StoredInstance): void {
  const span = cursor.span();
  if (span.end - span.start <= '[]'.length) return;
  instance.sensitivePaths = listOrEmpty(parseSpan(cursor.bytes, span)).map((path) => listOrEmpty(path).map(pathStep));
}

function pathStep(stored: unknown): PathStep {
  const { value } = objectOrEmpty(stored);
  if (typeof value === 'string') return { attribute: value };
  const index = objectOrEmpty(value).value;
  return { index: typeof index === 'number' || typeof index === 'string' ? index : '' };
}
