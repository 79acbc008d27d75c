import { expect, it } from 'vitest';
import { linkRoots } from '../../src/estate/repository/link.js';
import { findRootsUnder } from '../../src/io/repository.js';
import { tempDir, writeFiles } from '../support/index.js';

const s3 = (settings) => `terraform {\n  backend "s3" {\n${settings}\n  }\n}\n`;
const reading = (name, type, config, more = '') =>
  `data "terraform_remote_state" "${name}" {\n  backend = "${type}"\n  config = ${config}\n${more}\n}\n`;
const link = (files) => linkRoots(findRootsUnder(writeFiles(tempDir(), files), 'terraform').roots);
const producers = (files) => link(files).reads.map((read) => `${read.reader.path} > ${read.producer?.path}`);
const NETWORK = s3('bucket = "acme"\nkey = "network/terraform.tfstate"');

it('tells roots from modules, and names what it cannot read', () => {
  const folder = writeFiles(tempDir(), {
    'app/main.tf': 'module "a" {\n  source = "../shared"\n}\n',
    'app/.terraform/modules/x/main.tf': '',
    'shared/main.tf': '',
    'modules/unused/main.tf': '',
    'modules/live/main.tf': NETWORK,
    'broken/main.tf': 'resource {',
    'terragrunt.hcl': 'remote_state {}\n',
    'out/migration/migration.json': '{}',
    'out/migration/retired/main.tf': '',
  });
  const { roots, unread } = findRootsUnder(folder, 'terraform');
  expect(roots.map(({ path }) => path).sort()).toEqual(['app', 'modules/live']);
  expect(unread.map(({ path }) => path)).toEqual(['broken']);
});

it.each([
  ['plain settings', '{ bucket = "acme", key = "network/terraform.tfstate" }', 'network'],
  ['another bucket', '{ bucket = "other", key = "network/terraform.tfstate" }', undefined],
  ['a bucket that is not known', '{ bucket = var.bucket, key = "network/terraform.tfstate" }', 'network'],
  ['a key that is not known', '{ bucket = "acme", key = var.bucket }', undefined],
  ['merged locals', 'merge(local.common, { key = "${local.name}/terraform.tfstate" })', 'network'],
  ['format', '{ bucket = "acme", key = format("%s/terraform.tfstate", local.name) }', 'network'],
  ['a choice', '{ bucket = { a = "x", b = "acme" }[var.bucket], key = "network/terraform.tfstate" }', 'network'],
  ['a workspace', '{ bucket = "acme", key = "env:/${terraform.workspace}/network/terraform.tfstate" }', 'network'],
  ['a file of partial configuration', '{ bucket = "acme", key = "prod/data.tfstate" }', 'data'],
])('finds the root that a reader means by %s', (_, config, producer) => {
  const found = producers({
    'network/main.tf': NETWORK,
    'data/main.tf': s3(''),
    'data/envs/prod.s3.tfbackend': 'bucket = "acme"\nkey = "prod/data.tfstate"\n',
    'app/main.tf': `variable "bucket" {}\nlocals {\n  name = "network"\n  common = { bucket = "acme" }\n}\n${reading('x', 's3', config)}`,
  });
  expect(found).toEqual([`app > ${producer}`]);
});

it('follows local paths, also from a child module, and takes the nearest of roots that fit alike', () => {
  const byEnvironment = `variable "env" {}\n${reading('x', 's3', '{ bucket = "acme", key = "${var.env}/net" }')}`;
  expect(
    producers({
      'a/main.tf': '',
      'b/main.tf': 'module "m" {\n  source = "./m"\n  from = "a"\n}\n',
      'b/m/main.tf': `variable "from" {}\n${reading('x', 'local', '{ path = "${path.module}/../../${var.from}/terraform.tfstate" }')}`,
      'dev/net/main.tf': s3('bucket = "acme"\nkey = "dev/net"'),
      'prod/net/main.tf': s3('bucket = "acme"\nkey = "prod/net"'),
      'prod/app/main.tf': byEnvironment,
      'unsure/main.tf': byEnvironment,
    }),
  ).toEqual(['b > a', 'prod/app > prod/net', 'unsure > undefined']);
});

it('finds each output that is read, through locals that stand for the block', () => {
  const [read] = link({
    'a/main.tf': '',
    'b/main.tf': `${reading('a', 'local', '{ path = "../a/terraform.tfstate" }', 'defaults = { spare = 1 }')}
locals {
  block = data.terraform_remote_state.a
  a     = local.block.outputs
  one   = data.terraform_remote_state.a.outputs.plain.id
  two   = "\${local.a["indexed"]}-\${local.a.spare}"
  three = try(local.a.tried, null)
  four  = jsonencode(local.a)
}
`,
  }).reads;
  expect(
    read.uses.map(({ output, optional, file, span }) => [output, optional, file.text.slice(span.start, span.end)]),
  ).toEqual([
    ['plain', false, 'data.terraform_remote_state.a.outputs.plain'],
    ['indexed', false, 'local.a["indexed"]'],
    ['spare', true, 'local.a.spare'],
    ['tried', true, 'local.a.tried'],
  ]);
  expect(read.wholeUses.map(({ argument }) => argument)).toEqual(['four']);
});

it('reads the dependencies of Terragrunt units', () => {
  const { roots, reads } = link({
    'code/net/main.tf': 'output "id" {\n  value = 1\n}\n',
    'live/net/terragrunt.hcl': 'terraform {\n  source = "../../code//net"\n}\n',
    'live/first/terragrunt.hcl': 'include "root" {}\n',
    'live/app/terragrunt.hcl': `terraform {\n  source = "git::https://example.com/app"\n}
dependency "net" {\n  config_path = "\${get_terragrunt_dir()}/../net"\n}
dependencies {\n  paths = ["../first"]\n}
inputs = { id = dependency.net.outputs.id }\n`,
  });
  expect(roots.map(({ path, config }) => [path, config?.root.outputs.size])).toEqual([
    ['live/app', undefined],
    ['live/first', undefined],
    ['live/net', 1],
  ]);
  expect(reads.map(({ kind, producer, uses }) => [kind, producer.path, uses.map(({ output }) => output)])).toEqual([
    ['dependency', 'live/net', ['id']],
    ['order', 'live/first', []],
  ]);
});

it('tells roots apart that differ only in where their workspaces lie', () => {
  const backend = (prefix) => s3(`bucket = "acme"\nkey = "state"\nworkspace_key_prefix = "${prefix}"`);
  const config = '{ bucket = "acme", key = "state", workspace_key_prefix = "net" }';
  const app = backend('app') + reading('x', 's3', config, 'workspace = terraform.workspace');
  expect(producers({ 'net/main.tf': backend('net'), 'db/main.tf': backend('db'), 'app/main.tf': app })).toEqual([
    'app > net',
  ]);
});
