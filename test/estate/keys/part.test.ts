import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { writeSplit } from '../../../src/io/write-split.js';
import { generateSplit } from '../../../src/workflows/generate.js';
import { planUpdate } from '../../../src/workflows/update.js';
import { generated } from '../../split/generated.js';
import { writeFiles } from '../../support/index.js';

const each = (name: string, collection: string, body = '') =>
  `resource "x_y" "${name}" {\n  for_each = ${collection}\n${body}\n}\n`;
const LOCALS = 'locals {\n  m = { a = 1, b = 2, c = 3 }\n}\nresource "x_y" "base" {}\n';
const MAIN = LOCALS + each('svc', 'local.m', '  v = x_y.base.id');
const PINS = ['x_y.base=base', 'x_y.svc=rest', 'x_y.svc["a"]=one'];
const split = (more = '', pin = PINS, options = {}) => generated({ 'main.tf': MAIN + more }, { pin, ...options });
const unitsIn = ({ plan }, name: string) => plan.components.find((component) => component.name === name).units;

describe('a key that a pin names', () => {
  it('is in one root, and left out of the root that takes the others', async () => {
    const { files } = await split();
    expect(files['one/main.tf']).toContain('{ for key, value in local.m : key => value if contains(["a"], key) }');
    expect(files['rest/main.tf']).toContain('{ for key, value in local.m : key => value if !contains(["a"], key) }');
  });

  it('needs no filter when all keys share a root', async () => {
    const { files } = await split('', ['x_y.base=base', 'x_y.svc=rest', 'x_y.svc["a"]=rest']);
    expect(files['rest/main.tf']).toContain('for_each = local.m\n');
  });

  it('may be named by a glob, and stays text', async () => {
    const main = LOCALS + each('svc', 'toset(["eu-$${x}", "eu-\\"", "us"])');
    const { files } = await generated({ 'main.tf': main }, { pin: ['x_y.svc=rest', 'x_y.svc["eu-*"]=eu'] });
    expect(files['eu/main.tf']).toContain('contains(["eu-\\"", "eu-$${x}"], key)');
  });

  it('is filtered in JSON syntax too', async () => {
    const json = JSON.stringify({ resource: { x_y: { svc: { for_each: '${local.m}' } } } });
    const { files } = await generated({ 'main.tf': LOCALS, 'svc.tf.json': json }, { pin: PINS });
    expect(JSON.parse(files['one/svc.tf.json']).resource.x_y.svc.for_each).toBe(
      '${{ for key, value in local.m : key => value if contains(["a"], key) }}',
    );
  });
});

describe('another block', () => {
  it.each([
    ['local.m', ''],
    ['x_y.svc', ''],
    ['true ? x_y.svc : {}', ''],
    ['toset(keys(local.m))', '  v = x_y.svc[each.value].id'],
    ['{ for name, size in local.m : name => size if size > 1 }', '  v = x_y.svc[each.key].id'],
    ['toset(["a", "b", "c"])', ''],
  ])('over %s follows the keys, and needs no wire to them', async (collection, body) => {
    const result = await split(each('next', collection, body));
    expect(unitsIn(result, 'one')).toEqual(['x_y.next["a"]', 'x_y.svc["a"]']);
    expect(result.plan.wires.map(({ value }) => value)).toEqual(['x_y.base.id']);
  });

  it('stays whole when it has other keys, or a pin', async () => {
    const result = await split(each('other', 'toset(["x"])') + each('held', 'local.m'), [...PINS, 'x_y.held=rest']);
    expect(unitsIn(result, 'one')).toEqual(['x_y.svc["a"]']);
  });

  it('stays whole when following would make the roots read each other', async () => {
    const result = await split(each('peers', 'local.m', '  v = values(x_y.svc)[*].id'));
    expect(result.plan.units.map(({ address }) => address)).not.toContain('x_y.peers["a"]');
    expect(result.plan.notices.find(({ where }) => where === 'x_y.peers').message).toMatch(/stays whole/);
  });

  it('reads a named key from its root alone, and all keys from every root', async () => {
    const readers =
      'resource "x_y" "a_only" {\n  v = x_y.svc["a"].password\n}\nresource "x_y" "all" {\n  v = values(x_y.svc)[*].id\n}\n';
    const { files } = await split(readers, [...PINS, 'x_y.a_only=reader', 'x_y.all=reader']);
    expect(files['reader/main.tf']).toContain('values(local.x_y_svc)[*].id');
    expect(files['one/exports.tf']).toContain('password');
    expect(files['rest/exports.tf']).not.toContain('password');
  });
});

it('an update leaves each root the names of its wires', async () => {
  const readers = 'resource "x_y" "all" {\n  v = [x_y.svc["a"].arn, values(x_y.svc)[*].id]\n}\n';
  const { monolith, plan } = await split(readers, [...PINS, 'x_y.all=reader']);
  const again = await generateSplit(monolith, path.join(monolith.directory, '../split'), undefined, plan.wires);
  expect(again.plan.wires).toEqual(plan.wires);
});

it('an update drops the pin of a key that has left the code', async () => {
  const { monolith, written } = await split('', [...PINS, 'x_y.svc["b"]=two']);
  const out = path.join(monolith.directory, '../split');
  writeSplit(written, out, monolith.directory, undefined);
  writeFiles(monolith.directory, { 'main.tf': MAIN.replace('b = 2, ', '') });
  const { update } = await planUpdate(out, {});
  expect(update.plan.components.map(({ name }) => name).sort()).toEqual(['base', 'one', 'rest']);
});

it('--by key: puts what serves one key with it, what several read before them, and their readers after', async () => {
  const main = `locals {\n  m = { a = x_y.own.id, b = "" }\n}\nresource "x_y" "base" {}\nresource "x_y" "own" {}
${each('svc', 'local.m', '  v = [x_y.base.id, each.value]')}resource "x_y" "of_b" {\n  v = x_y.svc["b"].id\n}
resource "x_y" "all" {\n  v = length(x_y.svc)\n}\n`;
  const { plan } = await generated({ 'main.tf': main, 'statesplit.yaml': 'by: key:x_y.svc\n' }, { pin: [] });
  expect(Object.fromEntries(plan.components.map(({ name, units }) => [name, units]))).toEqual({
    shared: ['x_y.base'],
    a: ['x_y.own', 'x_y.svc["a"]'],
    b: ['x_y.of_b', 'x_y.svc["b"]'],
    svc: ['x_y.all', 'x_y.svc'],
  });
});

describe('is refused with a way forward', () => {
  it.each([
    ['x_y.svc["d"]', '', /has no key "d".*Its keys are "a", "b" and "c"/s],
    ['x_y.svc[a]', '', /both kinds of quotes/],
    ['x_y.base["a"]', '', /has no for_each/],
    ['x_y.n[0]', 'resource "x_y" "n" {\n  count = 2\n}\n', /it has count.*Change it to for_each/s],
    [
      'x_y.svc["a"]',
      'import {\n  for_each = local.m\n  to = x_y.svc[each.key]\n  id = each.value\n}\n',
      /import block.*delete/s,
    ],
  ])('%s (%#)', async (unit, more, message) => {
    await expect(split(more, [`${unit}=one`])).rejects.toThrow(message);
  });

  it('keys that would cross as parameters', async () => {
    const reader = 'resource "x_y" "all" {\n  v = values(x_y.svc)[*].id\n}\n';
    await expect(split(reader, [...PINS, 'x_y.all=reader'], { wiring: 'ssm' })).rejects.toThrow(
      /only some keys.*another wiring/s,
    );
  });

  it('a key that a provider chose', async () => {
    const stored = (name: string, instance: object) => ({
      mode: 'managed',
      type: 'x_y',
      name,
      provider: 'provider["x/x/x"]',
      instances: [instance],
    });
    const resources = [
      stored('base', { attributes: { id: 'sub-1' } }),
      stored('svc', { index_key: 'sub-1', attributes: {} }),
    ];
    const files = {
      'main.tf': LOCALS + each('svc', 'toset([x_y.base.id])'),
      'terraform.tfstate': JSON.stringify({ version: 4, serial: 1, lineage: 'l', resources }),
    };
    await expect(generated(files, { state: undefined, pin: ['x_y.svc["sub-1"]=one'] })).rejects.toThrow(
      /come from x_y.base.id, which is unknown until apply.*moved/s,
    );
  });
});
