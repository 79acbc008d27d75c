import { asUtf8 } from './encoding.js';
import { JsonCursor, JsonFault } from './json-cursor.js';
import type { State } from './model.js';
import { faultError, MAX_STATE_BYTES, problemOfKeys, problemOfOpening, stateError } from './problems.js';
import { readShownValues } from './read-show-json.js';
import { readV3Modules } from './read-v3.js';
import { readV4Resources } from './read-v4.js';
import { ResourceTable, type StoredResource } from './resource-table.js';
import { readOutputs, type StoredOutput } from './stored-instance.js';

/** A state that remembers where each of its parts lies in the file. */
export interface StoredState extends State {
  readonly resources: readonly StoredResource[];
  readonly outputs: readonly StoredOutput[];
  /** The file as UTF-8, which the spans point into. */
  text(): Buffer;
}

/**
 * Reads a state of any form. It keeps `bytes`, and parses attributes only on request.
 * `name` is how errors refer to the file.
 */
export function readState(bytes: Uint8Array, name: string): StoredState {
  if (bytes.length > MAX_STATE_BYTES) throw stateError('state-too-large', name);
  const text = asUtf8(bytes);
  if (!text) {
    const problem = problemOfOpening(bytes);
    throw stateError(problem === 'state-not-json' ? 'state-encoding' : problem, name);
  }
  const cursor = new JsonCursor(text);
  const first = text[cursor.offset()];
  if (first === undefined) throw stateError('state-empty', name);
  if (first !== '{'.charCodeAt(0)) throw stateError(problemOfOpening(text), name);
  try {
    return readDocument(cursor, name);
  } catch (error) {
    throw error instanceof JsonFault ? faultError(error, text, name) : error;
  }
}

function readDocument(cursor: JsonCursor, name: string): StoredState {
  const text = cursor.bytes;
  const table = new ResourceTable();
  const offsets = new Map<string, number>();
  const part = (key: string): JsonCursor => {
    const offset = offsets.get(key);
    return offset === undefined ? new JsonCursor(Buffer.from('null')) : new JsonCursor(text, offset);
  };
  // Engines write the version first, so the bulk of the file is passed only once.
  let resourcesRead = false;
  cursor.members('the file', (key) => {
    if (key === 'resources' && offsets.has(key))
      throw new JsonFault('shape', cursor.offset(), '"resources" is given twice');
    offsets.set(key, cursor.offset());
    if (key === 'resources' && part('version').value() === 4) {
      readV4Resources(cursor, table);
      resourcesRead = true;
    } else cursor.skip();
  });
  cursor.expectEnd();

  const keys = new Set(offsets.keys());
  const form = formOf(keys, part('version').value(), name);
  if (form === 'v4' && !resourcesRead) readV4Resources(part('resources'), table);
  const outputs =
    form === 'v4'
      ? readOutputs(part('outputs'))
      : form === 'v3'
        ? readV3Modules(part('modules'), table)
        : readShownValues(part('values'), table);
  const { resources, writtenBy } = table.finish();
  if (keys.has('backend') && resources.length === 0) throw stateError('state-is-backend-record', name);
  const serial = part('serial').value();
  return {
    form,
    lineage: part('lineage').text('"lineage"') || undefined,
    serial: typeof serial === 'number' ? serial : undefined,
    engineVersion: part('terraform_version').text('"terraform_version"') || undefined,
    writtenBy,
    byteLength: text.length - cursor.layoutBytes,
    resources,
    outputs,
    text: () => text,
  };
}

function formOf(keys: ReadonlySet<string>, version: unknown, name: string): State['form'] {
  const lookalike = problemOfKeys(keys);
  if (lookalike) throw stateError(lookalike, name);
  if (keys.has('format_version') && (keys.has('values') || keys.size <= 2)) return 'show-json';
  const looksLikeState = ['lineage', 'serial', 'resources', 'modules', 'backend'].some((key) => keys.has(key));
  if (typeof version !== 'number' || !looksLikeState) throw stateError('state-unknown-json', name);
  if (version === 4) return 'v4';
  if (version === 3) return 'v3';
  throw stateError(version > 4 ? 'state-too-new' : 'state-too-old', name);
}
