import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { rulesJsonSchema } from '../../../src/estate/rules/schema.js';

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');

it('publishes the current schema (vitest -u writes it anew)', async () => {
  await expect(`${JSON.stringify(rulesJsonSchema(), null, 2)}\n`).toMatchFileSnapshot(
    '../../../schemas/rules.schema.json',
  );
});

it('lets another validator tell good rules from bad', () => {
  const validate = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(read('../../../schemas/rules.schema.json')));
  expect(validate(parse(read('../../fixtures/rules/every-key.yaml')))).toBe(true);
  expect(validate(parse('components:\n  2024:\n    tags: {year: 2024}'))).toBe(true);
  for (const text of ['version: 2', 'by: type', 'components: {a: {unit: []}}', 'components: {a/b: {}}']) {
    expect(validate(parse(text)), text).toBe(false);
  }
});
