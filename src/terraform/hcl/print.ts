import { hclString } from '../../base/quote.js';
import { isIdentifier } from './cursor.js';
import type { Value } from './literal.js';

/** A key of an object literal. */
export function printKey(key: string): string {
  return isIdentifier(key) && key !== 'for' ? key : hclString(key);
}

/** The step that selects a key: `.id`, `["with space"]` or `[0]`. */
export function printStep(key: string | number): string {
  if (typeof key === 'number') return `[${key}]`;
  return isIdentifier(key) ? `.${key}` : `[${hclString(key)}]`;
}

/** An object literal on one line, from keys and the code of their values. */
export function printObject(entries: readonly (readonly [string, string])[]): string {
  return entries.length === 0 ? '{}' : `{ ${entries.map(([key, code]) => `${printKey(key)} = ${code}`).join(', ')} }`;
}

/** A value as HCL, on one line. */
export function printValue(value: Value): string {
  if (typeof value === 'string') return hclString(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return `[${value.map(printValue).join(', ')}]`;
  return printObject(Object.entries(value).map(([key, inner]) => [key, printValue(inner)]));
}
