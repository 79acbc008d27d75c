import fs from 'node:fs';
import path from 'node:path';
import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { formatResource } from '../../../src/terraform/address/address.js';
import { readState } from '../../../src/terraform/state/read.js';
import { valueAt } from '../../../src/terraform/state/values.js';
import { ENGINES, engineIn, needs, REPO, writeRoot } from '../../support/index.js';
import { resource, stateText } from './samples.js';

const SECRET = 'hunter-two';
const read = (content) => readState(Buffer.from(content), 'f');
const refusal = (content) => {
  try {
    return read(content);
  } catch (error) {
    expect(error.message).not.toContain(SECRET);
    return error.diagnostics[0];
  }
};

/** All that a state says, as plain data. */
function plain({ resources, outputs, text: _, ...head }) {
  const instancesOf = ({ address, instances }) =>
    instances.map((one) => ({
      address: formatResource(address, one.key),
      tainted: one.tainted,
      deposed: one.deposed,
      attributes: one.attributes(),
    }));
  return {
    ...head,
    resources: resources.map((one) => ({
      provider: one.provider,
      dependencies: one.dependencies,
      instances: instancesOf(one),
    })),
    outputs: outputs.map(({ name, sensitive, value }) => ({ name, sensitive, value: value() })),
  };
}

describe('however it was saved, a state reads the same', () => {
  const shop = fs.readFileSync(path.join(REPO, 'examples/shop/terraform.tfstate'), 'utf8').replaceAll('"api"', '"é 𝒳"');
  const utf16 = (text) => Buffer.from(text, 'utf16le');
  it.each([
    ['BOM', `\uFEFF${shop}`],
    ['CRLF', shop.replaceAll('\n', '\r\n')],
    ['one line', shop.replace(/\n */g, '')],
    ['UTF-16, as PowerShell writes it', utf16(`\uFEFF${shop.replaceAll('\n', '\r\n')}`)],
    ['UTF-16 with no mark', utf16(shop)],
    ['UTF-16 big-endian', utf16(`\uFEFF${shop}`).swap16()],
    ['version last', shop.replace('"version": 4,', '').replace(/\}\s*$/, ',"version": 4}')],
  ])('%s', (_, content) => {
    expect(plain(read(content))).toEqual(plain(read(shop)));
  });
});

it.each([
  ['provider["registry.terraform.io/DataDog/datadog"].eu', 'datadog/datadog', 'eu', true],
  ['module.a.provider["registry.opentofu.org/hashicorp/aws"]', 'hashicorp/aws', undefined, false],
  ['provider["registry.opentofu.org/hashicorp/aws"].by_region["a.b/c"]', 'hashicorp/aws', 'by_region', true],
  ['provider.aws.west', '-/aws', 'west', true],
  ['module.a.module.b.provider.google', '-/google', undefined, false],
  [undefined, '-/aws', undefined, true],
])('reads the provider %s', (provider, source, alias, configuredInRoot) => {
  const [first] = read(stateText([{ ...resource('aws_vpc.a'), provider }])).resources;
  expect(first.provider).toEqual({ source, alias, configuredInRoot });
});

const FLAT = {
  id: 'i',
  'tags.%': '1',
  'tags.a.b': 'c',
  'disk.#': '2',
  'disk.10.size': '2',
  'disk.9.size': '1',
  'none.#': '0',
};
const NESTED = { id: 'i', tags: { 'a.b': 'c' }, disk: [{ size: '1' }, { size: '2' }], none: [] };

it('reads the early version 4: flat attributes, relative depends_on, and entries with no instance', () => {
  const old = { attributes: undefined, attributes_flat: FLAT, depends_on: ['a_b.c[0]', 'module.n', 'data.a_b.d'] };
  const state = read(stateText([resource('module.m[0].a_b.x', old), { ...resource('a_b.husk'), instances: [] }]));
  expect(state.resources).toHaveLength(1);
  expect(state.resources[0].dependencies).toEqual(['module.m.a_b.c', 'module.m.module.n', 'module.m.data.a_b.d']);
  expect(state.resources[0].instances[0].attributes()).toEqual(NESTED);
});

it('reads version 3', () => {
  const primary = { attributes: FLAT };
  const modules = [
    { path: ['root'], outputs: { o: { sensitive: true, value: 'v' } }, resources: { 'data.a_b.d': { primary } } },
    {
      resources: {
        'a_b.x.0': { primary: { ...primary, tainted: true }, deposed: [primary], depends_on: ['a_b.y.*', 'local.z'] },
        'a_b.x.1': { primary },
      },
      path: ['root', 'm'],
    },
  ];
  const { form, resources, outputs } = plain(read(JSON.stringify({ version: 3, serial: 1, modules })));
  expect([form, outputs]).toEqual(['v3', [{ name: 'o', sensitive: true, value: 'v' }]]);
  expect(resources[1].dependencies).toEqual(['module.m.a_b.y']);
  expect(resources.flatMap(({ instances }) => instances.map(Object.values))).toEqual([
    ['data.a_b.d', false, false, NESTED],
    ['module.m.a_b.x[0]', true, false, NESTED],
    ['module.m.a_b.x[0]', false, true, NESTED],
    ['module.m.a_b.x[1]', false, false, NESTED],
  ]);
});

describe.runIf(needs(...ENGINES)).each(ENGINES)('what %s writes', (engine) => {
  it('is read as a state, or named for what it is', async () => {
    const directory = writeRoot({
      'main.tf': `terraform {\n  backend "local" {}\n}
resource "terraform_data" "a" { input = { key = sensitive("${SECRET}") } }
module "m" {
  source   = "./m"
  for_each = toset(["a.b \\"c\\""])
  id       = terraform_data.a.id
}
output "id" { value = terraform_data.a.id }`,
      'm/main.tf': 'variable "id" {}\nresource "terraform_data" "b" {\n  count = 2\n  input = var.id\n}',
    });
    const root = engineIn(engine, directory);
    const file = (name) => fs.readFileSync(path.join(directory, name));
    await root.init();
    await root.apply();
    await root.must('plan', '-out=saved');
    const listed = (await root.must('state', 'list')).trim().split('\n');
    for (const state of [read(file('terraform.tfstate')), read(await root.must('show', '-json'))]) {
      const { resources, outputs } = plain(state);
      expect(resources.flatMap(({ instances }) => instances.map(({ address }) => address))).toEqual(listed);
      expect(resources.map(({ dependencies }) => dependencies)).toEqual([[], ['terraform_data.a']]);
      const [first] = state.resources[0].instances;
      expect(outputs).toEqual([{ name: 'id', sensitive: false, value: first.attributes().id }]);
      expect(first.sensitivePaths.map((steps) => valueAt(first.attributes(), steps))).toContain(SECRET);
      expect(inspect(state, { depth: null })).not.toMatch(/hunter|Buffer/);
    }
    expect(refusal(file('saved')).code).toBe('state-is-plan');
    expect(refusal(await root.must('show', '-json', 'saved')).code).toBe('state-is-plan-json');
    expect(refusal(file('.terraform/terraform.tfstate')).code).toBe('state-is-backend-record');
    expect(refusal(await root.must('show', '-no-color')).code).toBe('state-not-json');
    expect(refusal(await root.must('output', '-json')).code).toBe('state-unknown-json');
    expect(refusal(file('main.tf')).code).toBe('state-is-code');
  });
});

const GOOD = stateText([resource('a_b.c', { attributes: { password: SECRET, note: 'café' } })]);
const nested = (depth) => GOOD.replace('"café"', '['.repeat(depth) + ']'.repeat(depth));

it.each([
  ['state-empty', ''],
  ['state-empty', '\uFEFF \r\n'],
  ['state-truncated', GOOD.slice(0, GOOD.indexOf(SECRET) + SECRET.length)],
  ['state-truncated', Buffer.from(GOOD).subarray(0, GOOD.indexOf('é') + 1)],
  ['state-syntax', GOOD.replace(`"${SECRET}"`, SECRET)],
  ['state-syntax', GOOD + GOOD],
  ['state-encoding', Buffer.from(GOOD, 'latin1')],
  ['state-merge-conflict', GOOD.replace('  "serial"', '<<<<<<< HEAD\n"serial"')],
  ['state-encrypted', '{"serial":1,"lineage":"l","meta":{},"encrypted_data":"AA==","encryption_version":"v0"}'],
  ['state-encrypted-by-tool', '{"version":"ENC[AES256_GCM]","resources":[{"mode":"ENC[]"}],"sops":{}}'],
  ['state-compressed', gzipSync(GOOD)],
  ['state-is-lock', '{"ID":"1","Operation":"OperationTypeApply"}'],
  ['state-is-lfs-pointer', 'version https://git-lfs.github.com/spec/v1\n'],
  ['state-is-markup', '<?xml version="1.0"?><Error/>'],
  ['state-unknown-json', '{"name":"package","version":"1.0.0"}'],
  ['state-too-old', '{"version":1,"modules":[]}'],
  ['state-too-new', '{"version":5,"resources":{}}'],
  ['state-shape', stateText([resource('a_b.c'), resource('a_b.c')])],
  ['state-shape', stateText([{ ...resource('a_b.c'), module: SECRET }])],
  ['state-shape', stateText([{ ...resource('a_b.c'), instances: SECRET }])],
  ['state-shape', stateText([resource('a_b.c', { index_key: [SECRET] })])],
  ['state-shape', GOOD.replace('"outputs"', '"resources": [], "outputs"')],
  ['state-too-deep', nested(1_000_000)],
])('refuses with %s (%#), and quotes nothing', (code, content) => {
  expect(refusal(content).code).toBe(code);
});

it('says on which line a state is damaged, and takes nesting up to the limit', () => {
  const line = GOOD.split('\n').findIndex((text) => text.includes('café')) + 1;
  expect(refusal(nested(495)).where).toBe(`f:${line}`);
  expect(read(nested(494)).resources).toHaveLength(1);
});
