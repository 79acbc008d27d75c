import { hclString } from '../../base/quote.js';
import { secretShape } from '../../base/secret-shapes.js';
import { isObject } from './values.js';

/** Attribute names, map keys and list indexes, from the top of a resource. */
export type ValuePath = readonly (string | number)[];

/** As code would write it: `ingress[0].cidr_blocks`, `tags["a b"]`. */
export function formatPath(path: ValuePath): string {
  return path
    .map((step, depth) => {
      if (typeof step === 'number') return `[${step}]`;
      if (secretShape(step)) return '[(hidden key)]';
      return /^[A-Za-z_][\w-]*$/.test(step) ? `${depth > 0 ? '.' : ''}${step}` : `[${hclString(step)}]`;
    })
    .join('');
}

function startsWith(path: ValuePath, prefix: ValuePath): boolean {
  return prefix.length <= path.length && prefix.every((step, depth) => step === path[depth]);
}

/** One lies within the other. */
export function overlaps(a: ValuePath, b: ValuePath): boolean {
  return startsWith(a, b) || startsWith(b, a);
}

/** Providers spell "not set" in all these ways, and change between them on a refresh. */
export function isBlank(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isObject(value) ? Object.keys(value).length === 0 : value === null || value === undefined || value === '';
}
