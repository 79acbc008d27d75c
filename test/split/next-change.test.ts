// An empty plan on the day of the split is not enough: the roots must also take the next change as the monolith would.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadMonolith } from '../../src/io/monolith.js';
import {
  applyMonolith,
  ENGINES,
  engineIn,
  expectFaithfulCode,
  expectRootsClean,
  generate,
  migrate,
  needs,
  writeRoot,
} from '../support/index.js';
import { generated } from './generated.js';

const CREATE_FIRST = 'lifecycle {\n    create_before_destroy = true\n  }';
const ofKind = ({ notices }, kind, level) =>
  notices.filter((one) => one.kind === kind && one.level === level).map(({ message }) => message);

const MONOLITH = {
  'main.tf': `variable "on" {
  default = true
}

resource "terraform_data" "net_vpc" {}

resource "random_pet" "net_name" {
  prefix = var.on ? "x" : null
}

resource "terraform_data" "net_spare" { input = "spare" }

locals {
  ids = [terraform_data.net_vpc.id, terraform_data.net_spare.id, "plain"]
}

resource "terraform_data" "db_main" {
  input = element(local.ids, 3)

  lifecycle { ignore_changes = [triggers_replace] }
}

resource "terraform_data" "app_web" {
  input = [terraform_data.db_main.id, terraform_data.net_json.id]

  ${CREATE_FIRST}
}

resource "terraform_data" "app_label" {
  input = { prefix = random_pet.net_name.prefix }
}

resource "terraform_data" "app_debug" {
  input = terraform_data.net_spare.output
}
`,
  'more.tf.json': JSON.stringify({ resource: { terraform_data: { net_json: { input: 'json' } } } }, null, 2),
  'override.tf': 'resource "terraform_data" "app_debug" { input = "local" }\n',
  '.gitignore': 'override.tf\n',
};

describe.runIf(needs('terraform', 'tofu'))('after the migration', () => {
  it.each(ENGINES)('%s replaces, passes nulls and does without an override as the monolith did', async (engine) => {
    const split = await generate(await applyMonolith(MONOLITH, { engine }));
    await expectFaithfulCode(split);
    await migrate(split);
    const states = await expectRootsClean(split);
    const dependencies = states.map(({ resources }) =>
      [
        ...new Set(resources.flatMap(({ instances }) => instances.flatMap((instance) => instance.dependencies ?? []))),
      ].sort(),
    );
    const [ofNetwork, ofDatabase] = ['network', 'database'].map((name) => `data.terraform_remote_state.${name}`);
    expect(dependencies, 'what the new states depend on').toEqual([[], [ofNetwork], [ofDatabase, ofNetwork]]);
    const [network, database, compute] = split.roots.map((root) => engineIn(engine, root));

    const replacing = ['net_vpc', 'net_spare', 'net_json'].map((name) => `-replace=terraform_data.${name}`);
    const plans = [
      await network.must('plan', '-no-color', ...replacing),
      await database.must('plan', '-no-color', '-replace=terraform_data.db_main'),
    ];
    expect(plans.join('').match(/^[-+/]{3} resource/gm)).toEqual(Array(4).fill('+/- resource'));

    const output = () => network.attempt('output', '-raw', 'random_pet_net_name_prefix');
    expect((await output()).stdout, 'the plain output, for outside readers').toBe('x');
    await network.apply('-var=on=false');
    fs.rmSync(path.join(split.out, 'compute', 'override.tf'));
    const next = await compute.must('plan', '-no-color');
    expect(next).toMatch(/prefix = "x" -> null/);
    expect(next).toMatch(/"local" -> "spare"/);
  });
});

describe('create_before_destroy', () => {
  const reader = (input) => `resource "x_y" "b_web" {\n  v = ${input}\n  ${CREATE_FIRST}\n}\n`;

  it('is written once for each chain, and overrules a false', async () => {
    const { files, plan } = await generated({
      'main.tf': `resource "x_y" "a_vpc" {}
resource "x_y" "a_unread" {}
resource "x_y" "a_subnet" {
  v = x_y.a_vpc.id
  lifecycle { create_before_destroy = false }
}
data "x_y" "zone" { v = x_y.a_subnet.id }
${reader('data.x_y.zone.id')}`,
    });
    expect(files['first/main.tf'].match(/create_before_destroy = \w+/g)).toEqual(['create_before_destroy = true']);
    expect(ofKind(plan, 'lifecycle', 'info')[0]).toBe(
      'x_y.a_subnet now sets create_before_destroy, which it inherited from x_y.b_web.',
    );
    expect(ofKind(plan, 'lifecycle', 'warning')).toEqual([
      expect.stringContaining('readers of x_y.a_subnet: first destroys a replaced object before second'),
    ]);
  });

  it('spreads out of a module, through depends_on', async () => {
    const { files } = await generated({
      'main.tf': 'resource "x_y" "a_vpc" {}\nmodule "b_app" {\n  source = "./m"\n  depends_on = [x_y.a_vpc]\n}\n',
      'm/main.tf': reader('1'),
    });
    expect(files['first/main.tf']).toContain('# Inherited from module.b_app.x_y.b_web before the split.');
  });

  it('is reported where it was inherited inside a module, and only for the output that is read', async () => {
    const { plan } = await generated({
      'main.tf': `module "a_net" {\n  source = "./m"\n}\n${reader('module.a_net.vpc')}`,
      'm/main.tf': 'resource "x_y" "vpc" {}\nresource "x_y" "other" {}\noutput "vpc" { value = x_y.vpc.id }\n',
    });
    expect(ofKind(plan, 'lifecycle', 'warning')[0]).toMatch(/^module\.a_net\.x_y\.vpc inherited create_before_destroy/);
  });
});

describe('a wire', () => {
  it.each([
    ['id', '', false],
    ['arn', '', false],
    ['dns_name', '', false],
    ['cidr', 'cidr = "10.${var.any}.0.0/16"', false],
    ['cidr', 'cidr = var.sure', false],
    ['cidr', 'cidr = x_y.a_other.id', false],
    ['cidr', 'cidr = var.any', true],
    ['cidr', 'cidr = lookup({ a = 1 }, terraform.workspace, null)', true],
    ['key_id', 'key_id = one(x_y.a_other[*].id)', true],
    ['rotation', '', true],
  ])('for %s with `%s` has a second, wrapped output: %s', async (attribute, argument, wrapped) => {
    const instances = [{ attributes: { id: 'i', [attribute]: 'today' } }];
    const resources = [{ mode: 'managed', type: 'x_y', name: 'a_vpc', provider: 'provider["h/n/x"]', instances }];
    const { files } = await generated(
      {
        'main.tf': `variable "any" { default = 1 }
variable "sure" { nullable = false }
resource "x_y" "a_other" {}
resource "x_y" "a_vpc" { ${argument} }
resource "x_y" "b_web" { v = x_y.a_vpc.${attribute} }`,
        'terraform.tfstate': JSON.stringify({ version: 4, serial: 1, lineage: 'l', resources }),
      },
      { state: undefined },
    );
    const name = `x_y_a_vpc_${attribute}`;
    expect(files['first/exports.tf'].match(/(?<=output ")\w+/g)).toEqual(wrapped ? [name, `${name}_or_null`] : [name]);
    expect(files['second/main.tf']).toContain(`.outputs.${name}${wrapped ? '_or_null.value' : ''} }`);
  });
});

describe('an override file', () => {
  it('hides no local from the wiring, may hide what is gone, and is named when git ignores it', async () => {
    const { files, plan } = await generated({
      'main.tf': `resource "x_y" "a_vpc" {}
locals { vpc = x_y.a_vpc.id }
resource "x_y" "b_web" {
  v = local.vpc
  w = x_y.gone.id
}`,
      'dev_override.tf': 'locals { vpc = "mine" }\nresource "x_y" "b_web" { w = 1 }\n',
      '.gitignore': '*_override.tf\n',
    });
    expect(files['second/main.tf']).toContain('vpc = data.terraform_remote_state.first.outputs.x_y_a_vpc_id');
    expect(ofKind(plan, 'ignored-by-git', 'warning')).toEqual([expect.stringMatching(/^dev_override.tf is ignored/)]);
  });
});

describe('a list that many read', () => {
  function shared(size, read) {
    const each = (line) => Array.from({ length: size }, (_, at) => line(at)).join('\n');
    const blocks = each((at) => `resource "x_y" "a_${at}" {}\nresource "x_y" "b_${at}" { v = ${read(at)} }`);
    return { 'main.tf': `locals {\n  ids = [\n${each((at) => `    x_y.a_${at}.id,`)}\n  ]\n}\n${blocks}\n` };
  }

  it('makes one edge for each reader of one element', async () => {
    const { plan } = await generated(shared(400, (at) => `element(local.ids, ${at})`));
    expect(plan.summary.crossEdges).toBe(400);
  });

  it('keeps the places of the items that a root reads', async () => {
    const { files } = await generated(shared(3, () => 'local.ids[1]'));
    expect(files['second/main.tf']).toMatch(
      /is null, so.*\n {2}ids = \[\n {4}null,\n.*outputs.x_y_a_1_id,\n {4}null,\n/,
    );
  });

  it('is refused, with the limit, when they all read all of it', async () => {
    const directory = writeRoot(shared(1001, () => 'join(",", local.ids)'));
    await expect(loadMonolith({ directory, state: false })).rejects.toThrow(
      '1,002,001 edges or more, and the limit is 1,000,000',
    );
  });
});

describe('a module source that is built from a variable', () => {
  async function split(source, module = '') {
    const { files, plan } = await generated({
      'main.tf': `variable "size" { default = "small" }
variable "where" { default = "./modules/small" }
resource "x_y" "a_vpc" {}
module "b_app" {
  source = ${source}
}`,
      'modules/small/main.tf': `resource "x_y" "this" { ${module} }`,
      'modules/large/main.tf': '',
    });
    return [/source = (.*)/.exec(files['second/main.tf'])[1], ...ofKind(plan, 'path', 'warning')];
  }

  it('goes on following it', async () => {
    expect(await split('"./modules/${var.size}"')).toEqual(['"../../monolith/modules/${var.size}"']);
  });

  it.each([
    ['var.where', '', '"../../monolith/${var.where}"', 'supposes that it stays a local path'],
    ['"./modules/${var.size}"', 'v = path.module', '"./modules/${var.size}"', "Only what today's values select"],
    ['format("./modules/%s", var.size)', '', 'format("./modules/%s", var.size)', 'cannot follow'],
  ])('is reported where %s may not hold for another value', async (source, module, written, warning) => {
    expect(await split(source, module)).toEqual([written, expect.stringContaining(warning)]);
  });
});
