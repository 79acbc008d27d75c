import { describe, expect, it } from 'vitest';
import { generated } from './generated.js';

const FIRST = 'resource "x_y" "a_one" {}\n';
const second = (body: string): string => `${FIRST}resource "x_y" "b_two" {\n${body}\n}\n`;
const readingData = (type: string, body: string): string =>
  `${second(`v = data.${type}.d.id`)}data "${type}" "d" {\n${body}\n}\n`;

async function copiesOf(files: Record<string, string>, options = {}): Promise<string[]> {
  const { written } = await generated(files, options);
  return written.flatMap((file) => ('copyOf' in file ? [file.path] : [])).sort();
}

describe('the state that a root already reads', () => {
  it.each([
    ['s3', 'key = "network/terraform.tfstate"'],
    ['azurerm', 'key = "terraform.tfstate"'],
    ['consul', 'path = "states/network.tfstate"'],
    ['http', 'address = "https://example.com/network.tfstate"'],
  ])('keeps its location on %s', async (backend, setting) => {
    const main = readingData('terraform_remote_state', `backend = "${backend}"\nconfig = { ${setting} }`);
    const { files } = await generated({ 'main.tf': main, 'terraform.tfstate': '' });
    expect(files['second/main.tf']).toContain(`config = { ${setting} }`);
  });

  it.each([
    ['"other.tfstate"', '"../../monolith/other.tfstate"'],
    ['var.state', '"../../monolith/${var.state}"'],
  ])('is still reached on the disk through %s', async (before, after) => {
    const main = readingData('terraform_remote_state', `backend = "local"\nconfig = { path = ${before} }`);
    const variable = 'variable "state" { default = "../network/terraform.tfstate" }\n';
    const { files } = await generated({ 'main.tf': main + variable });
    expect(files['second/main.tf']).toContain(`config = { path = ${after} }`);
  });
});

describe('a file outside the root', () => {
  const locals = 'locals {\n  zip = "../build/app.zip"\n  same = local.zip\n}\n';

  it.each([
    ['filename = "../build/app.zip"\nhash = filemd5("../build/app.zip")', ['build/app.zip']],
    ['name = local.same\nhash = filemd5(local.zip)', ['build/app.zip']],
    ['hash = filemd5(local.same)', []],
  ])('is copied only if its path is stored (%#)', async (body, copies) => {
    expect(await copiesOf({ 'main.tf': second(body) + locals, '../build/app.zip': '' })).toEqual(copies);
  });

  it("is packed from where it lies, while the archive's own path stays", async () => {
    const main = readingData('archive_file', 'source_dir = "${path.module}/../src"\noutput_path = "../app.zip"');
    const { files } = await generated({ 'main.tf': main, '../src/index.js': '', '../app.zip': '' });
    expect(files['second/main.tf']).toContain('source_dir = "${path.module}/../../src"\noutput_path = "../app.zip"');
    expect(files['src/index.js']).toBeUndefined();
  });
});

describe('a directory that is named by a bare word', () => {
  it.each([
    ['working_dir = var.code', ['second/lambda/index.js']],
    ['functions = { api = { source_dir = "lambda" } }', ['second/lambda/index.js']],
    ['resource_group_name = var.code', []],
  ])('is copied if its argument takes one: %s', async (body, copies) => {
    const main = `${second(body)}variable "code" { default = "lambda" }\n`;
    expect(await copiesOf({ 'main.tf': main, 'lambda/index.js': '' })).toEqual(copies);
  });
});

describe("a module's files", () => {
  const monolith = (body: string): Record<string, string> => ({
    'main.tf': `${FIRST}module "b_app" {\n  source = "./app"\n}\n`,
    'app/main.tf': `resource "x_y" "b_two" {\n${body}\n}\n`,
    'app/boot.sh': '',
  });

  it.each([
    ['v = file("app/boot.sh")', ['second/app/boot.sh']],
    ['v = file("${path.module}/boot.sh")', []],
  ])('are copied only if it finds them from the root: %s', async (body, copies) => {
    expect(await copiesOf(monolith(body))).toEqual(copies);
  });

  it('do not take in a state that it reads, which is reported', async () => {
    const main = 'data "terraform_remote_state" "x" {\n  backend = "local"\n  config = { path = "dns/a.tfstate" }\n}\n';
    const { plan, files } = await generated({ ...monolith(''), 'app/state.tf': main, 'dns/a.tfstate': '{}' });
    expect(plan.notices).toContainEqual(expect.objectContaining({ level: 'warning', where: 'app/state.tf:3' }));
    expect(files['second/dns/a.tfstate']).toBeUndefined();
  });

  it.each([
    ['v = file("${path.module}/${terraform.workspace}")', ['second/app/boot.sh']],
    ['working_dir = path.module', ['second/app/boot.sh']],
    ['v = fileset(path.module, "*")', ['second/app/boot.sh', 'second/app/main.tf']],
  ])('come without its code once it is opened, unless they are listed: %s', async (body, copies) => {
    expect(await copiesOf(monolith(body), { open: ['module.b_app'] })).toEqual(copies);
  });

  it.each(['filename = "${path.module}/../top.txt"', 'working_dir = path.module'])(
    'leave their directory behind for %s',
    async (body) => {
      const { 'app/boot.sh': _, ...code } = monolith(body);
      const { files } = await generated({ ...code, 'top.txt': '' }, { open: ['module.b_app'] });
      expect(Object.keys(files).filter((path) => path.includes('/app/'))).toEqual(['second/app/KEEP']);
    },
  );
});

it.each([
  ['abspath("${var.statesplit_monolith}/${path.module}")', second('v = abspath(path.module)')],
  ['abspath(var.statesplit_monolith)', second('v = path.cwd')],
  [
    '"${var.statesplit_monolith}/../dns/other.tfstate"',
    readingData('terraform_remote_state', 'backend = "local"\nconfig = { path = "../dns/other.tfstate" }'),
  ],
])("leads out of Terragrunt's cache with %s", async (code, main) => {
  const { files } = await generated({ 'main.tf': main }, { wiring: 'terragrunt' });
  expect(files['second/main.tf']).toContain(code);
  expect(files['second/terragrunt.hcl']).toMatch(/statesplit_monolith += "\$\{get_terragrunt_dir\(\)\}\/\.\.\//);
  expect(files['first/terragrunt.hcl']).not.toContain('statesplit_monolith');
});
