import { printObject, printStep } from '../../terraform/hcl/print.js';
import { isCollection, memberOf, partsOf, type Type } from '../../terraform/types/type.js';

function hasLosingParts(type: Type): boolean {
  return partsOf(type).some(
    (part) => isCollection(part.kind) || (part.typedNull ?? part.sample) !== undefined || hasLosingParts(part),
  );
}

function withPartsRestored(code: string, type: Type, depth: number): string {
  const { kind, keys, each } = type;
  if (each) {
    const [key, item] = depth === 0 ? ['key', 'item'] : [`key${depth}`, `item${depth}`];
    const element = restoreType(item, each, depth + 1);
    const isKeyed = kind === 'map' || kind === 'object';
    return isKeyed
      ? `{ for ${key}, ${item} in ${code} : ${key} => ${element} }`
      : `[for ${item} in ${code} : ${element}]`;
  }
  const part = (key: string): string =>
    restoreType(code + printStep(kind === 'object' || kind === 'map' ? key : Number(key)), memberOf(type, key), depth);
  if (kind === 'tuple') {
    // A tuple that has since grown must not be cut short.
    const rest = `slice(${code}, ${keys.size}, length(${code}))`;
    return `concat([${[...keys.keys()].map(part).join(', ')}], ${rest})`;
  }
  const changed = [...keys.keys()].filter((key) => part(key) !== code + printStep(key));
  return `merge(${code}, ${printObject(changed.map((key) => [key, part(key)]))})`;
}

/**
 * Code that gives a value decoded from JSON its lists, sets and maps back. As tuples and objects they would
 * fail in `for_each`, and plan an update wherever the type is stored with the value.
 */
export function restoreType(code: string, type: Type, depth: number = 0): string {
  if (type.typedNull) return `to${type.typedNull}(${code})`;
  const converted = (inner: string): string => (isCollection(type.kind) ? `to${type.kind}(${inner})` : inner);
  if (type.sample) {
    // A conditional gives its result the type of the other branch too, but only while that result is still a tuple.
    const parts = hasLosingParts(type) ? `try(${withPartsRestored(code, type, depth)}, ${code})` : code;
    return converted(`true ? ${parts} : ${type.kind === 'set' ? `tolist(${type.sample})` : type.sample}`);
  }
  if (!hasLosingParts(type)) return converted(code);
  // A null has no parts to go through.
  return `try(${converted(withPartsRestored(code, type, depth))}, ${code})`;
}
