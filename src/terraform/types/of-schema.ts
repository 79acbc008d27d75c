// Turns what `providers schema -json` says of a block into the notation that a state uses for types.
import { type JsonObject, objectOrEmpty } from '../state/values.js';

function nested(mode: unknown, inner: unknown): unknown {
  return mode === 'list' || mode === 'set' || mode === 'map' ? [mode, inner] : inner;
}

export function notationOfBlock({ attributes, block_types }: JsonObject): unknown {
  const ofAttribute = ({ type, nested_type }: JsonObject): unknown =>
    type ?? nested(objectOrEmpty(nested_type).nesting_mode, notationOfBlock(objectOrEmpty(nested_type)));
  const ofBlock = ({ nesting_mode, block }: JsonObject): unknown =>
    nested(nesting_mode, notationOfBlock(objectOrEmpty(block)));
  const members = (all: unknown, notationOf: (one: JsonObject) => unknown): [string, unknown][] =>
    Object.entries(objectOrEmpty(all)).map(([name, one]) => [name, notationOf(objectOrEmpty(one))]);
  return ['object', Object.fromEntries([...members(attributes, ofAttribute), ...members(block_types, ofBlock)])];
}
