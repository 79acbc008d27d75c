import { expect, it } from 'vitest';
import { Types } from '../../../src/terraform/types/infer.js';
import type { Type } from '../../../src/terraform/types/type.js';
import { configurationOf } from '../configuration.js';

function print({ kind, keys, each }: Type): string {
  const parts = [...Array.from(keys, ([key, part]) => `${key}=${print(part)}`), ...(each ? [print(each)] : [])];
  return parts.length > 0 ? `${kind}(${parts.join(' ')})` : kind;
}

const MAIN = `variable "ports" { type = map(number) }
resource "x_y" "a" { count = 2 }
module "m" {
  source = "./m"
  given  = var.ports
}
`;
const CHILD = 'variable "given" {}\noutput "same" { value = var.given }\noutput "text" { value = md5("") }\n';
const instancesOf = () => [{ attributes: () => ({ name: 'n', zones: ['a'] }) }];

it.each([
  ['title("a")', 'string', 'string'],
  ['split(",", "a")', 'list(string)', 'list(string)'],
  ['var.ports["http"] + 1', 'number', 'number'],
  ['merge({ a = 1 }, { b = "x" })', 'object(a=number b=string)', 'object(a=number b=string)'],
  ['module.m.text', 'string', 'string'],
  ['module.m.same', 'any', 'map(number)'],
  ['[for port in var.ports : port]', 'any', 'tuple(number)'],
  ['values(var.ports)', 'any', 'list(number)'],
  ['true ? ["a"] : []', 'any', 'list(string)'],
  ['x_y.a[*].zones', 'any', 'tuple(list(string))'],
])('%s is certainly %s, and likely %s', (code, certain, likely) => {
  const { root } = configurationOf({ 'main.tf': `${MAIN}locals {\n  v = ${code}\n}\n`, 'm/main.tf': CHILD });
  const { value } = root.locals.get('local.v').parts[0].attribute;
  expect(print(new Types(root, { certain: true, resolve: () => undefined }).of(value))).toBe(certain);
  expect(print(new Types(root, { certain: false, instancesOf }).of(value))).toBe(likely);
});
