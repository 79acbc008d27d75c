import { isObject } from '../state/values.js';
import { ANY, collectionOf, commonToAll, isPrimitive, type Kind, STRING, structureOf, type Type } from './type.js';

/** From the state's own notation, which it gives for attributes of dynamic type. */
export function typeOfNotation(notation: unknown, value: unknown): Type {
  if (isPrimitive(notation)) return { ...ANY, kind: notation, typedNull: value === null ? notation : undefined };
  if (!Array.isArray(notation)) return ANY;
  const [kind, members] = notation as [Kind, unknown];
  const parts = (value ?? {}) as Record<string, unknown>;
  if (kind === 'tuple' || kind === 'object') {
    const entries = Object.entries(members ?? {});
    return structureOf(
      kind,
      entries.map(([key, inner]) => [key, typeOfNotation(inner, parts[key])]),
    );
  }
  const elements = Object.values(parts).map((element) => typeOfNotation(members, element));
  const type = collectionOf(kind, commonToAll([typeOfNotation(members, undefined), ...elements]));
  return value !== undefined && elements.length === 0 && isPrimitive(members) ? { ...type, emptyOf: members } : type;
}

/**
 * A state does not hold the provider's schema. An array of plain values is taken for a list, which does all
 * that a set does but drive `for_each`. Nested blocks stay tuples of objects.
 */
function storedType(value: unknown): Type {
  if (typeof value === 'string') return STRING;
  if (Array.isArray(value)) {
    const blocks = value.filter(isObject);
    if (blocks.length > 0) return collectionOf('tuple', commonToAll(blocks.map(typeOfAttributes)));
    return collectionOf('list', commonToAll(value.map(storedType)));
  }
  if (!isObject(value)) return ANY;
  const isMap = Object.values(value).every((inner) => typeof inner === 'string');
  if (Object.keys(value).sort().join() === 'type,value' && (!isMap || value.type === 'string')) {
    return typeOfNotation(value.type, value.value);
  }
  return isMap ? collectionOf('map', STRING) : typeOfAttributes(value);
}

export function typeOfAttributes(attributes: Readonly<Record<string, unknown>>): Type {
  // A null says nothing, and must not undo what another instance says.
  const present = Object.entries(attributes).filter(([, value]) => value !== null);
  return structureOf(
    'object',
    present.map(([name, value]) => [name, storedType(value)]),
  );
}
