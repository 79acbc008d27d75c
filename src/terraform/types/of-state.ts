import { printObject } from '../hcl/print.js';
import { isObject } from '../state/values.js';
import {
  ANY,
  collectionOf,
  commonToAll,
  isCollection,
  isPrimitive,
  type Kind,
  SAMPLES,
  STRING,
  structureOf,
  type Type,
} from './type.js';

/** Code for some value of a type. There is none where part of the type is dynamic. */
function sampleOf(notation: unknown): string | undefined {
  if (!Array.isArray(notation)) return isPrimitive(notation) ? SAMPLES[notation] : undefined;
  const [kind, members] = notation as [Kind, unknown];
  const entries = Object.entries(isCollection(kind) ? { any: members } : (members ?? {}));
  const parts = entries.flatMap(([key, inner]) => [sampleOf(inner) ?? []].flat().map((code) => [key, code] as const));
  if (parts.length < entries.length) return undefined;
  const code =
    kind === 'map' || kind === 'object' ? printObject(parts) : `[${parts.map(([, part]) => part).join(', ')}]`;
  return isCollection(kind) ? `to${kind}(${code})` : code;
}

/** From the notation of a schema, which a state has too for attributes of dynamic type. */
export function typeOfNotation(notation: unknown, value: unknown): Type {
  if (isPrimitive(notation)) return { ...ANY, kind: notation, typedNull: value === null ? notation : undefined };
  if (!Array.isArray(notation))
    return isObject(value) && 'type' in value ? typeOfNotation(value.type, value.value) : ANY;
  const [kind, members] = notation as [Kind, unknown];
  const parts = (value ?? {}) as Record<string, unknown>;
  if (kind === 'tuple' || kind === 'object') {
    const entries = Object.entries(members ?? {});
    const type = structureOf(
      kind,
      entries.map(([key, inner]) => [key, typeOfNotation(inner, parts[key])]),
    );
    return value === null ? { ...type, sample: sampleOf(notation) } : type;
  }
  const elements = Object.values(parts).map((element) => typeOfNotation(members, element));
  const type = collectionOf(kind, commonToAll([typeOfNotation(members, undefined), ...elements]));
  return value !== undefined && elements.length === 0 ? { ...type, sample: sampleOf(notation) } : type;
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
