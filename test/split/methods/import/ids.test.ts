import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadMonolith } from '../../../../src/io/monolith.js';
import { generateSplit } from '../../../../src/workflows/generate.js';
import { exits, run, writeFiles, writeRoot } from '../../../support/index.js';

interface Resource {
  type: string;
  attributes: object;
  /** Arguments of its block, and members of its instance. */
  code?: string;
  more?: object;
}

async function split(resources: Resource[], { engine = 'terraform', version = '1.12.0', rules = '' } = {}) {
  const host = engine === 'tofu' ? 'registry.opentofu.org' : 'registry.terraform.io';
  const state = {
    version: 4,
    terraform_version: version,
    serial: 1,
    lineage: 'one',
    outputs: {},
    resources: resources.map(({ type, attributes, more }, at) => ({
      mode: 'managed',
      type,
      name: `r${at}`,
      provider: `provider["${host}/hashicorp/${type.split('_')[0]}"]`,
      instances: [{ schema_version: 0, attributes, ...more }],
    })),
  };
  const directory = writeRoot({
    'main.tf': resources.map(({ type, code = '' }, at) => `resource "${type}" "r${at}" {\n${code}\n}\n`).join(''),
    'terraform.tfstate': JSON.stringify(state),
    'statesplit.yaml': `method: import\ncomponents:\n  all:\n    units: ["*"]\n${rules}`,
  });
  const { plan, files } = await generateSplit(await loadMonolith({ directory, engine }), `${directory}-split`);
  const text = (path: string): string => (files.find((file) => file.path === path) as { text: string })?.text ?? '';
  return {
    imports: text('all/imports.tf'),
    listed: text('migration/hand-over.txt').replace(/^#.*\n/gm, ''),
    removed: text('migration/monolith/removed.tf'),
    notices: plan.notices.filter(({ kind }) => kind === 'import').map(({ message }) => message),
    everything: JSON.stringify([files, plan]),
  };
}

describe('import ids', () => {
  const rule = { security_group_id: 'sg-1', type: 'ingress', protocol: 'tcp', from_port: 0, to_port: 80 };
  const iam = { id: 'b/logs/roles/storage.admin/user:a@example.com', role: 'roles/storage.admin' };
  const manifest = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'apps' } };
  it.each([
    ['aws_route_table_association', { subnet_id: '', gateway_id: 'igw-1', route_table_id: 'rtb-1' }, 'igw-1/rtb-1'],
    [
      'aws_security_group_rule',
      { ...rule, cidr_blocks: ['10.0.0.0/8', '10.1.0.0/16'], ipv6_cidr_blocks: null, self: true },
      'sg-1_ingress_tcp_0_80_10.0.0.0/8_10.1.0.0/16_self',
    ],
    [
      'aws_security_group_rule',
      { ...rule, self: false, source_security_group_id: 'sg-2' },
      'sg-1_ingress_tcp_0_80_sg-2',
    ],
    [
      'aws_network_acl_rule',
      { network_acl_id: 'acl-1', rule_number: 9, protocol: '6', egress: false },
      'acl-1:9:6:false',
    ],
    ['aws_iam_user_group_membership', { user: 'ci', groups: ['a', 'b'] }, 'ci/a/b'],
    ['aws_ecs_service', { cluster: 'arn:aws:ecs:eu-west-1:1:cluster/shop', name: 'api' }, 'shop/api'],
    ['aws_lambda_permission', { function_name: 'f', qualifier: '', statement_id: 's' }, 'f/s'],
    ['aws_lambda_permission', { function_name: 'f', qualifier: 'live', statement_id: 's' }, 'f:live/s'],
    ['aws_s3_object', { bucket: 'b', key: 'a "${x}"' }, 'b/a \\"$${x}\\"'],
    ['azurerm_subnet', { id: '/subscriptions/1/subnets/a' }, '/subscriptions/1/subnets/a'],
    [
      'google_storage_bucket_iam_member',
      { ...iam, member: 'user:a@example.com', condition: [{ title: 'day' }] },
      'b/logs roles/storage.admin user:a@example.com day',
    ],
    ['google_compute_subnetwork_iam_binding', { id: 'projects/p/s/roles/x', role: 'roles/x' }, 'projects/p/s roles/x'],
    ['google_sql_user', { id: 'u//db', project: 'p', instance: 'db', host: '', name: 'u' }, 'p/db/u'],
    ['helm_release', { id: 'web', namespace: 'apps', name: 'web' }, 'apps/web'],
    [
      'kubernetes_manifest',
      { manifest: { value: manifest, type: ['object', {}] } },
      'apiVersion=v1,kind=Namespace,name=apps',
    ],
  ])('of %s', async (type, attributes, id) => {
    const { imports } = await split([{ type, attributes }]);
    expect(imports).toContain(`id = "${id}"`);
    expect(imports).not.toContain('UNCHECKED');
  });

  it('name the region of a resource that chooses its own', async () => {
    const vpc = { type: 'aws_vpc', attributes: { id: 'vpc-1', region: 'eu-west-1' } };
    const { imports } = await split([vpc, { ...vpc, code: 'region = "eu-west-1"' }]);
    expect(imports.match(/"vpc-1.*"/g)).toEqual(['"vpc-1"', '"vpc-1@eu-west-1"']);
  });

  it('come from identity where the engine takes one, and are marked otherwise', async () => {
    const thing = { type: 'acme_thing', attributes: { id: 'x' }, more: { identity: { name: 'n', zone: null } } };
    expect((await split([thing])).imports).toContain('identity = { name = "n" }');
    for (const options of [{ engine: 'tofu' }, { version: '1.11.4' }]) {
      const { imports, notices } = await split([thing], options);
      expect(imports).toMatch(/UNCHECKED.*\nimport \{\n.*\n {2}id = "x"/);
      expect(notices).toEqual([expect.stringContaining('The import id of acme_thing is not known')]);
    }
  });

  it('never show a secret', async () => {
    const marked = (name: string) => ({ sensitive_attributes: [[{ type: 'get_attr', value: name }]] });
    const { imports, listed, everything } = await split([
      { type: 'acme_key', attributes: { id: 'key/hunter2-one', value: 'hunter2-one' }, more: marked('value') },
      { type: 'aws_iam_user', attributes: { id: 'hunter2-two', name: 'hunter2-two' }, more: marked('name') },
      { type: 'acme_link', attributes: { id: 'x' }, more: { identity: { url: 'https://u:hunter2-three@db.example' } } },
      { type: 'random_id', attributes: { id: 'hunter2-four', hex: 'c0ffee00' } },
      { type: 'acme_user', attributes: { password: 'c0ffee00' } },
      { type: 'random_string', attributes: { id: 'hunter2-five' } },
      { type: 'acme_key', attributes: { id: 'hunter2-six', api_key: 'hunter2-six' } },
      { type: 'acme_login', attributes: { id: 'u/hunter2-seven', auth: [{ password: 'hunter2-seven' }] } },
    ]);
    expect(imports).toBe('');
    expect(listed.match(/would show a secret/g)).toHaveLength(6);
    expect(everything).not.toContain('hunter2');
  });
});

describe('what an import would lose', () => {
  it('goes by script, and keeps its block where importing is still a choice', async () => {
    const { imports, listed, notices } = await split([
      { type: 'aws_db_instance', attributes: { identifier: 'db', password: 'hunter2!', skip_final_snapshot: true } },
      { type: 'aws_s3_bucket', attributes: { id: 'b', force_destroy: false } },
      { type: 'aws_vpc', attributes: { id: 'vpc-1' }, more: { status: 'tainted' } },
      { type: 'random_uuid', attributes: { id: 'u', keepers: { a: 'b' } } },
      { type: 'null_resource', attributes: { id: '1' } },
      { type: 'aws_sqs_queue', attributes: { id: 'https://queue.amazonaws.com/1/old' } },
    ]);
    expect(imports.match(/(?<=to = ).*/g)).toEqual(['aws_db_instance.r0', 'aws_s3_bucket.r1']);
    expect(listed.split('\n')).toEqual([
      'aws_db_instance.r0 # an import does not read back password',
      'aws_vpc.r2 # an import would forget that it is tainted',
      'random_uuid.r3 # an import does not read back keepers',
      'null_resource.r4 # null_resource cannot be imported without loss',
      'aws_sqs_queue.r5 # its provider would refuse its id in an import',
      '',
    ]);
    expect(notices).toHaveLength(5);
  });

  const secure = { container: [{ secure_environment_variables: {} }, { secure_environment_variables: { A: 'b' } }] };
  it.each([
    ['google_pubsub_topic', { labels: { team: 'a' }, deletion_policy: 'DELETE' }, 'labels', true],
    ['google_pubsub_topic', { labels: {}, deletion_policy: 'ABANDON' }, 'deletion_policy', true],
    ['google_project', { project_id: 'p', deletion_policy: 'DELETE' }, 'deletion_policy', true],
    ['google_container_cluster', { resource_labels: { a: 'b' }, deletion_protection: true }, 'resource_labels', true],
    ['google_cloud_run_v2_job', { annotations: { a: 'b' } }, 'annotations', true],
    ['google_bigquery_table', { deletion_protection: false }, 'deletion_protection', true],
    ['google_secret_manager_secret', { deletion_protection: true }, 'deletion_protection', true],
    ['azurerm_express_route_circuit_peering', { shared_key: 'hunter2!' }, 'shared_key', true],
    ['azurerm_mssql_database', { create_mode: 'Copy' }, 'create_mode', true],
    ['azurerm_linux_web_app', { zip_deploy_file: 'app.zip' }, 'zip_deploy_file', true],
    ['azurerm_container_group', secure, 'container.secure_environment_variables', false],
  ])('of %s with %j is %s', async (type, attributes, lost, keepsBlock) => {
    const { imports, listed } = await split([{ type, attributes: { id: 'x', ...attributes } }]);
    expect(listed).toBe(`${type}.r0 # an import does not read back ${lost}\n`);
    expect(imports.includes('import {')).toBe(keepsBlock);
  });

  it('is nothing where those arguments have their defaults, or are read back', async () => {
    const { listed } = await split([
      { type: 'google_project', attributes: { project_id: 'p', deletion_policy: 'PREVENT', labels: {} } },
      { type: 'google_compute_instance', attributes: { id: 'i', deletion_protection: true, deletion_policy: '' } },
      { type: 'azurerm_container_group', attributes: { id: 'g', container: [{ secure_environment_variables: {} }] } },
    ]);
    expect(listed).toBe('');
  });

  it('includes a query definition, whose state holds no ARN to import it by', async () => {
    const { imports, listed } = await split([{ type: 'aws_cloudwatch_query_definition', attributes: { id: 'q' } }]);
    expect([imports, listed]).toEqual(['', expect.stringContaining('cannot be imported')]);
  });
});

describe('the monolith', () => {
  const vpc = [{ type: 'aws_vpc', attributes: { id: 'vpc-1' } }];
  it.each([
    ['terraform', '1.7.0', '">= 1.7"', true],
    ['tofu', '1.10.0', '">= 1.10"', true],
    ['tofu', '1.9.1', '">= 1.7, < 1.10"', false],
  ])('gets removed blocks for %s %s', async (engine, version, constraint, hasLifecycle) => {
    const { removed } = await split(vpc, { engine, version });
    expect(removed).toContain(`required_version = ${constraint}`);
    expect(/^ +destroy = false/m.test(removed)).toBe(hasLifecycle);
  });

  it('is told to upgrade an engine with no removed blocks', async () => {
    expect((await split(vpc, { version: '1.5.7' })).notices).toEqual([expect.stringContaining('need 1.7')]);
  });

  it('cannot be kept', async () => {
    await expect(split(vpc, { rules: '    keep: true\n' })).rejects.toThrow('all is marked keep');
  });
});

describe('the runbook', () => {
  async function written(workspace: string) {
    const provider = 'provider["registry.terraform.io/hashicorp/aws"]';
    const vpc = { mode: 'managed', type: 'aws_vpc', name: 'a', provider, instances: [{ attributes: { id: 'vpc-1' } }] };
    const shared = 'variable "cidr" {}\n\nresource "aws_vpc" "a" {\n  cidr_block = var.cidr\n}\n';
    const directory = writeRoot({
      'common/vpc.tf': shared,
      'my values.tfvars': 'cidr = "10.0.0.0/16"\n',
      'pulled.json': JSON.stringify({ version: 4, serial: 1, lineage: 'one', resources: [vpc] }),
    });
    fs.symlinkSync('common/vpc.tf', path.join(directory, 'vpc.tf'));
    const inputs = { state: path.join(directory, 'pulled.json'), assignments: [{ file: 'my values.tfvars' }] };
    const monolith = await loadMonolith({ directory, workspace, engine: 'tofu', method: 'import', ...inputs });
    const { files } = await generateSplit(monolith, `${directory}-split`);
    const texts = Object.fromEntries(files.map((file) => [file.path, 'text' in file ? file.text : '']));
    return { directory, shared, texts, runbook: texts['migration/RUNBOOK.md'] };
  }

  it('applies each root in the workspace that was split, with its values', async () => {
    expect((await written('default')).runbook).toContain('(cd ../network && tofu init && tofu apply)');
    expect((await written('prod')).runbook).toMatch(
      /tofu init && tofu workspace select -or-create prod && tofu apply '?-var-file=my.values\.tfvars'?\)/,
    );
  });

  it('replaces a linked file, and leaves what it links to', async () => {
    const { directory, shared, texts, runbook } = await written('default');
    // The count before these needs a migration, and test/slow/environments runs it.
    const [, commands] = /## 5\..*?```sh\nbash hand-over.sh --count &&\n(.*?)```/s.exec(runbook);
    const out = writeFiles(`${directory}-split`, texts);
    await exits(0, run('bash', ['-ec', commands], { cwd: path.join(out, 'migration') }));
    const read = (name: string): string => fs.readFileSync(path.join(directory, name), 'utf8');
    expect([read('vpc.tf'), read('common/vpc.tf')]).toEqual(['variable "cidr" {}\n', shared]);
  });
});
