import { printObject, printStep } from '../../../terraform/hcl/print.js';
import { memberOf, type Primitive, type ValueType } from './value-type.js';

const SAMPLES: Readonly<Record<Primitive, string>> = { string: '""', number: '0', bool: 'false' };

function isConverted({ kind }: ValueType): boolean {
  return kind === 'list' || kind === 'set' || kind === 'map';
}

function hasLosingParts({ keys, each }: ValueType): boolean {
  return [...keys.values(), ...(each ? [each] : [])].some(
    (part) => isConverted(part) || part.typedNull !== undefined || hasLosingParts(part),
  );
}

function withPartsRestored(code: string, type: ValueType, depth: number): string {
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
export function restoreType(code: string, type: ValueType, depth: number = 0): string {
  if (type.typedNull) return `to${type.typedNull}(${code})`;
  const converted = (inner: string): string => (isConverted(type) ? `to${type.kind}(${inner})` : inner);
  if (type.emptyOf) {
    // A conditional gives its result the type of the other branch too.
    const sample = SAMPLES[type.emptyOf];
    return `true ? ${converted(code)} : ${converted(type.kind === 'map' ? `{ any = ${sample} }` : `[${sample}]`)}`;
  }
  if (!hasLosingParts(type)) return converted(code);
  // A null has no parts to go through.
  return `try(${converted(withPartsRestored(code, type, depth))}, ${code})`;
}
