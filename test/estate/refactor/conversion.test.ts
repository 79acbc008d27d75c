import { it } from 'vitest';
import { groupBy } from '../../../src/base/collections.js';
import { applied, expectOnlyMoves } from './flatten.js';

const SERVER = 'object({ name = string, port = optional(number, "80"), zones = optional(list(string)) })';
const NESTED =
  'object({ disk = optional(object({ size = optional(number, 8), tags = optional(map(string), {}) }), {}) })';

/** A type, and the values given to it. terraform_data stores a value's exact type and its sensitive parts. */
const CASES: [string, string[]][] = [
  ['string', ['5', 'true', 'null', '9007199254740993', '<<-EOT\n  a\n  EOT\n']],
  ['number', ['"2"', '"1.50"', '"007"', 'null', '<<EOT\n${""}1${"" ~}\nEOT\n']],
  ['bool', ['"true"']],
  ['list(string)', ['[]', 'null', '[1, "a", true]', 'toset([10, 9])', '["a", sensitive("b")]', '[null]']],
  ['set(string)', ['[]', 'null', '[10, 9, 9]', 'toset(["a"])', 'toset([1])', 'toset([])']],
  ['map(string)', ['{}', 'null', '{ a = 1, b = sensitive("x") }']],
  ['list(number)', ['[]', 'null', '["1", 2]', '[1, sensitive(2)]', 'sensitive(["1"])']],
  ['set(number)', ['[]', 'null', '["1", 1, 2]']],
  ['map(bool)', ['{}', 'null', '{ a = "true" }']],
  ['list(any)', ['[]', '[1, "a"]', 'null']],
  ['map(any)', ['{}', '{ a = [1], b = [2, 3] }']],
  ['map(list(string))', ['{}', '{ a = [], b = [1], c = null }']],
  ['tuple([string, number])', ['[1, "2"]', 'null']],
  [
    SERVER,
    [
      'null',
      '{ name = 1 }',
      '{ extra = 1, name = "a", port = null, zones = [], more = 2 }',
      'tomap({ name = "a", port = "1" })',
      '{ name = sensitive("a") }',
    ],
  ],
  [`list(${SERVER})`, ['[]', 'null', '[{ name = "a" }, null, { name = "b", zones = [1] }]']],
  [`set(${SERVER})`, ['[]', '[{ name = "a" }, { name = "a", port = 80 }]']],
  [`map(${SERVER})`, ['{}', '{ a = { name = "a" }, "b c" = { name = "b", port = "1" } }']],
  [NESTED, ['{}', '{ disk = null }', '{\n  disk = {\n    tags = { a = 1 }\n  }\n}']],
  ['object({ a = any, b = optional(any, "x"), c = optional(any) })', ['{ a = [1] }', '{ a = 1, b = 2, c = {} }']],
];

/** A value as written in the call, behind a local, and where nothing can be told of its type. */
const ROUTES = [
  (value: string) => value,
  (_: string, name: string) => `local.${name}`,
  (_: string, name: string) => `[local.${name}][length([])]`,
];

const inputs = CASES.flatMap(([type, values]) => values.map((value) => ({ type, value }))).flatMap(
  ({ type, value }, at) => {
    const fallback =
      type === 'list(number)' ? ['5'] : type === 'string' ? 6 : type === SERVER ? { name: 7 } : undefined;
    const blocks = [
      { type },
      ...(fallback
        ? [
            { type, nullable: false, default: fallback },
            { type, sensitive: true },
          ]
        : []),
    ];
    return blocks.flatMap((block, kind) =>
      ROUTES.map((route, way) => ({
        name: `v${at}_${kind}_${way}`,
        block,
        value,
        given: route(value, `v${at}_${kind}_${way}`),
      })),
    );
  },
);

it.each(['terraform', 'tofu'])(
  '%s finds every converted value identical, in type and sensitivity too',
  async (engine) => {
    const monolith = await applied(engine, {
      'main.tf': `locals {\n${inputs.map(({ name, value }) => `  ${name} = ${value}\n`).join('')}}
module "stack" {\n  source = "./stack"\n${inputs.map(({ name, given }) => `  ${name} = ${given}\n`).join('')}}\n`,
      // Variables in JSON always become locals, so constants are converted by our code too.
      'stack/variables.tf.json': JSON.stringify({
        variable: Object.fromEntries(inputs.map(({ name, block }) => [name, block])),
      }),
      'stack/main.tf': Array.from(
        groupBy(inputs, ({ name }) => name.split('_')[0]),
        ([value, group]) =>
          `resource "terraform_data" "${value}" {\n  input = [${group.map(({ name }) => `var.${name}`).join(', ')}]\n}\n`,
      ).join(''),
    });
    await expectOnlyMoves(monolith, { open: ['module.stack'] });
  },
);
