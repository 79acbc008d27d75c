import type { ByteSpan } from './json-cursor.js';
import type { StoredState } from './read.js';
import type { StoredResource } from './resource-table.js';

export interface StateHeader {
  readonly lineage: string;
  readonly serial: number;
  readonly engineVersion: string | undefined;
}

/** An output with its value and type as JSON text, so that no number is rounded. */
export interface RawOutput {
  readonly name: string;
  readonly sensitive: boolean;
  readonly value: string;
  readonly type: string;
}

const BETWEEN_RESOURCES = Buffer.from(',\n    ');
const BETWEEN_INSTANCES = Buffer.from(',\n        ');

/** A version 4 file whose resources are copied from `source` byte for byte. */
export function writeState(
  source: Pick<StoredState, 'text'>,
  { lineage, serial, engineVersion = '1.0.0' }: StateHeader,
  resources: readonly StoredResource[],
  outputs: readonly RawOutput[] = [],
): Buffer {
  const text = source.text();
  const members = outputs.map(
    ({ name, value, type, sensitive }) =>
      `${JSON.stringify(name)}: {"value": ${value}, "type": ${type}${sensitive ? ', "sensitive": true' : ''}}`,
  );
  const head = `{
  "version": 4,
  "terraform_version": ${JSON.stringify(engineVersion)},
  "serial": ${serial},
  "lineage": ${JSON.stringify(lineage)},
  "outputs": {${members.join(', ')}},
  "resources": [
    `;
  const chunks: Buffer[] = [Buffer.from(head)];
  for (const resource of resources) {
    for (const entry of resource.entries) {
      const chosen = resource.instances.filter(({ start }) => entry.start < start && start < entry.end);
      if (chosen.length === 0) continue;
      if (chunks.length > 1) chunks.push(BETWEEN_RESOURCES);
      const copy = ({ start, end }: ByteSpan): unknown => chunks.push(text.subarray(start, end));
      if (chosen.length === entry.instances.count) {
        copy(entry);
        continue;
      }
      copy({ start: entry.start, end: entry.instances.start });
      chosen.forEach((instance, index) => {
        if (index > 0) chunks.push(BETWEEN_INSTANCES);
        copy(instance);
      });
      copy({ start: entry.instances.end, end: entry.end });
    }
  }
  chunks.push(Buffer.from('\n  ],\n  "check_results": null\n}\n'));
  return Buffer.concat(chunks);
}
