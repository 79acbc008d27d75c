import type { InstanceKey } from '../address/address.js';
import { expandFlatAttributes } from './flat-attributes.js';
import { type ByteSpan, type JsonCursor, JsonFault, parseSpan } from './json-cursor.js';
import type { PathStep, StateInstance, StateOutput } from './model.js';
import { type JsonObject, objectOrEmpty } from './values.js';

const NO_PATHS: readonly (readonly PathStep[])[] = [];

/** An instance whose values stay in the file's bytes until someone asks. The readers fill it in. */
export class StoredInstance implements StateInstance {
  key: InstanceKey = undefined;
  tainted: boolean = false;
  deposed: boolean = false;
  sensitivePaths: readonly (readonly PathStep[])[] = NO_PATHS;
  /** The whole instance, in a version 4 file. */
  start: number = 0;
  end: number = 0;
  attributesSpan: ByteSpan | undefined = undefined;
  flatSpan: ByteSpan | undefined = undefined;
  identitySpan: ByteSpan | undefined = undefined;
  // Truly private, so that logging an instance can never print the file.
  readonly #bytes: Buffer;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  attributes(): JsonObject {
    const nested = this.#parse(this.attributesSpan);
    return nested ? objectOrEmpty(nested) : expandFlatAttributes(this.#parse(this.flatSpan));
  }

  identity(): JsonObject | undefined {
    const identity = this.#parse(this.identitySpan);
    return identity ? objectOrEmpty(identity) : undefined;
  }

  #parse(span: ByteSpan | undefined): unknown {
    return span && parseSpan(this.#bytes, span);
  }
}

export function readInstanceKey(cursor: JsonCursor): InstanceKey {
  const start = cursor.offset();
  const key = cursor.value();
  if (key === null) return undefined;
  if (typeof key === 'string' || (typeof key === 'number' && Number.isSafeInteger(key) && key >= 0)) return key;
  throw new JsonFault('shape', start, 'this instance key is neither a string nor a whole number');
}

export interface StoredOutput extends StateOutput {
  readonly valueSpan: ByteSpan | undefined;
  readonly typeSpan: ByteSpan | undefined;
}

/** A map of outputs, which every state form and a plan's JSON spell alike. */
export function readOutputs(cursor: JsonCursor): StoredOutput[] {
  const { bytes } = cursor;
  const outputs: StoredOutput[] = [];
  cursor.members('"outputs"', (name) => {
    let valueSpan: ByteSpan | undefined;
    let typeSpan: ByteSpan | undefined;
    let sensitive = false;
    cursor.members('an output', (key) => {
      if (key === 'value') valueSpan = cursor.span();
      else if (key === 'type') typeSpan = cursor.span();
      else if (key === 'sensitive') sensitive = cursor.value() === true;
      else cursor.skip();
    });
    outputs.push({ name, sensitive, valueSpan, typeSpan, value: () => valueSpan && parseSpan(bytes, valueSpan) });
  });
  return outputs;
}
