import { expect, it } from 'vitest';
import { restoreType } from '../../../../src/split/layout/restore-type.js';
import { notationOfBlock } from '../../../../src/terraform/types/of-schema.js';
import { typeOfNotation } from '../../../../src/terraform/types/of-state.js';
import { ENGINES, engineIn, needs, writeRoot } from '../../../support/index.js';

const RULE = { attributes: { port: { type: 'number' }, ranges: { type: ['set', 'string'] } } };
const SCHEMA = {
  attributes: {
    zones: { type: ['set', 'string'] },
    tags: { type: ['map', 'string'] },
    note: { type: 'string' },
    limits: { nested_type: { nesting_mode: 'list', attributes: { size: { type: 'number' } } } },
  },
  block_types: {
    ingress: { nesting_mode: 'set', block: RULE },
    egress: { nesting_mode: 'set', block: RULE },
    timeouts: { nesting_mode: 'single', block: { attributes: { create: { type: 'string' } } } },
  },
};
const RULES = 'set(object({ port = number, ranges = set(string) }))';
const CONSTRAINT = `object({ zones = set(string), tags = map(string), note = string, limits = list(object({ size = number })), ingress = ${RULES}, egress = ${RULES}, timeouts = object({ create = string }) })`;
const STORED = {
  zones: ['a', 'b'],
  tags: null,
  note: null,
  limits: [],
  ingress: [
    { port: null, ranges: [] },
    { port: 80, ranges: ['x'] },
  ],
  egress: [],
  timeouts: null,
};

it.runIf(needs(...ENGINES)).each(ENGINES)(
  'a schema gives sets, nulls and empty blocks their type back, on %s',
  async (engine) => {
    const restored = restoreType('local.decoded', typeOfNotation(notationOfBlock(SCHEMA), STORED));
    const directory = writeRoot({
      'value.json': JSON.stringify(STORED),
      'terraform.tfvars.json': JSON.stringify({ original: STORED }),
      'main.tf': `variable "original" { type = ${CONSTRAINT} }
locals { decoded = jsondecode(file("value.json")) }
output "original" { value = var.original }
output "restored" { value = ${restored} }
`,
    });
    const root = engineIn(engine, directory);
    await root.apply();
    const { outputs } = await root.pull();
    expect(outputs.restored).toEqual(outputs.original);
  },
);
