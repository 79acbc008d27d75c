import { sum } from '../../base/collections.js';
import type { PathStep, StateResource } from './model.js';

export type JsonObject = Readonly<Record<string, unknown>>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function objectOrEmpty(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function listOrEmpty(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function stringsIn(value: unknown): string[] {
  return listOrEmpty(value).filter((item) => typeof item === 'string');
}

/** An attribute of dynamic type is stored as `{ value, type }`. */
export function asDynamic(value: unknown): JsonObject | undefined {
  const wrapped = isObject(value) && 'value' in value && 'type' in value && Object.keys(value).length === 2;
  return wrapped && (Array.isArray(value.type) || /^(string|number|bool)$/.test(String(value.type)))
    ? value
    : undefined;
}

export function unwrapDynamic(value: unknown): unknown {
  const dynamic = asDynamic(value);
  return dynamic ? dynamic.value : value;
}

export function valueAt(attributes: unknown, path: readonly PathStep[]): unknown {
  let value = attributes;
  for (const step of path) {
    const holder = unwrapDynamic(value);
    if (typeof holder !== 'object' || holder === null) return undefined;
    value = (holder as JsonObject)['attribute' in step ? step.attribute : step.index];
  }
  return unwrapDynamic(value);
}

/** Visits every string at any depth. The reader's nesting limit bounds the recursion. */
export function forEachString(value: unknown, visit: (text: string) => void): void {
  if (typeof value === 'string') visit(value);
  else if (Array.isArray(value)) for (const item of value) forEachString(item, visit);
  else if (isObject(value)) for (const key in value) forEachString(value[key], visit);
}

/** Managed objects, deposed ones included. */
export function countInstances(resources: readonly StateResource[]): number {
  return sum(resources, ({ address, instances }) => (address.mode === 'managed' ? instances.length : 0));
}

/** Parses JSON for comparing and nothing else: each number becomes `{ '#': digits }`, so none is rounded. */
export function parseExactly(json: string): unknown {
  // One escape at a time: a pattern for a whole string overflows the stack on a long one.
  let inString = false;
  const token = /\\.|"|-?\d[\d.eE+-]*/g;
  return JSON.parse(
    json.replace(token, (found) => {
      if (found === '"') inString = !inString;
      return inString || found === '"' ? found : `{"#":"${found}"}`;
    }),
  );
}
