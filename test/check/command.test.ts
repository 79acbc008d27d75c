import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  applyMonolith,
  casePath,
  engineIn,
  exits,
  generate,
  migrate,
  needs,
  run,
  runCli,
  secretsOf,
  writeFiles,
  writeRoot,
} from '../support/index.js';
import { checkJson, footprint } from './cli.js';
import { backendBlock, brief, resource, stateText } from './subjects.js';

const WITH_SECRET = stateText([resource('random_password.a', { result: 'hunter2' })]);
const PASSWORD_CODE = 'resource "random_password" "a" {\n  length = 7\n}\n';

test.runIf(needs('tofu'))('the secrets case: says where, in every format, and never what', async () => {
  const { directory, state } = await applyMonolith(casePath('secrets'), { engine: 'tofu' });
  const root = engineIn('tofu', directory);
  await root.must('plan', '-out=saved');
  writeFiles(directory, { 'plan.json': await root.must('show', '-json', 'saved') });
  fs.copyFileSync(path.join(directory, 'terraform.tfstate'), path.join(directory, 'terraform.tfstate.backup'));
  const pins = ['net', 'db', 'app', 'mon'].flatMap((name) => ['--pin', `*.${name}_*=${name}`]);
  const args = [directory, '--engine', 'tofu', '--var', 'api_token=SECRET-rotated-token', ...pins];

  const before = footprint(directory);
  const report = await checkJson(2, [...args, '--drift']);
  expect(footprint(directory)).toEqual(before);
  expect(brief(report.findings)).toEqual([
    'high pending-change null_resource.app_config',
    'high pending-change null_resource.mon_probe',
    'high saved-plan plan.json',
    'high saved-plan saved',
    'high secret-in-output output.dsn',
    'high secret-in-state null_resource.app_config',
    'high secret-in-state null_resource.app_worker',
    'high secret-in-state random_password.db_admin',
    'high secret-in-state random_password.db_user',
    'high secret-in-state tls_private_key.net_ca',
    'high secret-in-state tls_self_signed_cert.net_ca',
    'high secret-in-state-copy terraform.tfstate.backup',
    'medium backend-local terraform.tfstate',
  ]);
  const holders = report.secretsByComponent.filter(({ own }) => own > 0).map(({ component }) => component);
  expect(holders.sort()).toEqual(['app', 'db', 'net']);

  const printed = [JSON.stringify(report)];
  for (const format of ['text', 'markdown']) {
    const { all } = await exits(2, runCli(['check', ...args, '--drift', '--format', format]));
    expect(all).toContain('triggers.token');
    printed.push(all.replace(/\s/g, ''));
  }
  const secrets = [...secretsOf(state), 'SECRET-rotated-token'];
  expect(secrets.filter((secret) => printed.some((text) => text.includes(secret)))).toEqual([]);
});

test.runIf(needs('terraform'))('after a split: all the new roots, with the monolith gone', async () => {
  const monolith = await applyMonolith({
    'main.tf': `
      resource "local_file" "net_marker" {
        filename = "../marker"
        content  = "x"
      }
      resource "random_password" "net_key" { length = 20 }
      resource "terraform_data" "net_zone" { input = var.zone }
      resource "terraform_data" "db_main" { input = [local_file.net_marker.id, terraform_data.net_zone.output] }
      resource "terraform_data" "app_web" { input = random_password.net_key.result }
      variable "zone" { default = "a" }
    `.replace('"../marker"', JSON.stringify(path.join(writeRoot({}), 'marker'))),
  });
  const split = await generate(monolith);
  expect((await checkJson(1, [split.out])).verdict).toBe('incomplete');
  await migrate(split);
  const marker = monolith.state.resources.find(({ type }) => type === 'local_file')?.instances[0].attributes.filename;
  fs.rmSync(monolith.directory, { recursive: true });
  await engineIn('terraform', path.join(split.out, 'network')).apply('-var=zone=b');
  fs.rmSync(String(marker));

  const report = await checkJson(2, [split.out, '--drift', '--var', 'zone=b']);
  expect(
    report.findings.filter(({ code, where }) => /^(drift|pending)-/.test(code) && !where.startsWith('output.')),
  ).toMatchObject([
    { root: 'network', code: 'drift-gone', details: ['dependant: terraform_data.db_main (in database)'] },
    { root: 'database', code: 'drift-dependent', where: 'terraform_data.db_main' },
  ]);
  // The database never reads the password, but its state gets a copy all the same.
  expect(report.secretsByComponent).toContainEqual({ component: 'database', own: 0, received: 1 });
  expect(report.notChecked.map(({ code }) => code)).toContain('unmanaged-objects');
  expect(report.findings.map(({ code }) => code)).toContain('migration-backups');
});

test.runIf(needs('git'))('what git tracks, and what it would add', async () => {
  const directory = writeRoot({
    'main.tf': `${PASSWORD_CODE}variable "pin" {\n  sensitive = true\n}\nvariable "size" {}\n`,
    'terraform.tfstate': WITH_SECRET,
    'old/[1] copy.json': Buffer.from(`\ufeff${WITH_SECRET}`, 'utf16le'),
    'ignored.tfstate': stateText([]),
    'broken.tfstate': '{"version": 4, "resou',
    'secret.auto.tfvars': '\ufeffpin = 1234\r\n',
    'plain.tfvars': 'size = "big"\n',
    'prod.tfbackend': 'secret_key = "hunter2"\n',
    'other-root/main.tf': '',
    'other-root/terraform.tfstate': WITH_SECRET,
    '.gitignore': 'ignored.*\nbroken.*\n',
  });
  await exits(0, run('git', ['init', '..'], { cwd: directory }));
  await exits(0, run('git', ['add', 'terraform.tfstate', 'secret.auto.tfvars', 'plain.tfvars'], { cwd: directory }));
  const report = await checkJson(2, [directory]);
  expect(brief(report.findings)).toEqual([
    'critical file-tracked-by-git secret.auto.tfvars',
    'critical file-tracked-by-git terraform.tfstate',
    'high file-not-ignored old/[1] copy.json',
    'high file-not-ignored prod.tfbackend',
    'high secret-in-state random_password.a',
    'high secret-in-state-copy old/[1] copy.json',
    'medium backend-local terraform.tfstate',
  ]);
  expect(report.notChecked.find(({ code }) => code === 'files')?.message).toContain('broken.tfstate');
});

describe('exit codes', () => {
  test('--fail-on sets the bar, and rules move findings across it', async () => {
    const directory = writeRoot({ 'main.tf': PASSWORD_CODE, 'terraform.tfstate': WITH_SECRET });
    expect((await checkJson(0, [directory, '--fail-on', 'critical'])).verdict).toBe('pass');
    writeFiles(directory, { 'statesplit.yaml': 'check:\n  severities:\n    random_password.*: low\n' });
    expect((await checkJson(0, [directory])).summary).toMatchObject({ high: 0, low: 1 });
  });

  test.runIf(needs('terraform'))('a plan that fails is never a pass, and its error shows no secret', async () => {
    const code = 'resource "terraform_data" "a" {\n  input = tonumber("hunter2")\n}\n';
    const state = stateText([
      resource('terraform_data.a', { id: 'a', input: { value: { token: 'hunter2' }, type: ['map', 'string'] } }),
    ]);
    const directory = writeRoot({ 'main.tf': code, 'terraform.tfstate': state });
    const before = footprint(directory);
    const report = await checkJson(1, [directory, '--drift', '--fail-on', 'critical']);
    expect(report.notChecked.find(({ code }) => code === 'drift')?.error).toContain('Invalid function argument');
    expect(JSON.stringify(report)).not.toContain('hunter2');
    expect(footprint(directory)).toEqual(before);
  });

  test.runIf(needs('terraform'))('a plan that the environment narrows is never a pass', async () => {
    const state = stateText([resource('terraform_data.a', { id: 'a' })]);
    const directory = writeRoot({ 'main.tf': 'resource "terraform_data" "b" {}\n', 'terraform.tfstate': state });
    const env = { TF_CLI_ARGS_plan: '-compact-warnings -target=terraform_data.b' };
    const report = await checkJson(1, [directory, '--drift'], { env });
    expect(report.notChecked.find(({ code }) => code === 'drift')?.error).toContain('It holds -target');
  });

  test('a root that cannot be split is still checked', async () => {
    const directory = writeRoot({ 'main.tf': PASSWORD_CODE, 'terraform.tfstate': WITH_SECRET });
    const report = await checkJson(2, [directory, '--pin', 'nothing.here=x']);
    expect(report.findings.map(({ code }) => code)).toContain('secret-in-state');
    expect(report.notChecked.map(({ code }) => code)).toContain('secrets-by-component');
  });

  test('--no-state and --state contact no backend', async () => {
    const cwd = writeRoot({
      'main.tf': PASSWORD_CODE + backendBlock('s3', 'bucket = "b"', 'key = "k"', 'use_lockfile = true'),
    });
    // With no PATH there is no engine to contact it with.
    const options = { cwd, env: { PATH: '' }, input: WITH_SECRET };
    expect((await checkJson(0, ['--no-state'], options)).notChecked.map(({ code }) => code)).toEqual(
      expect.arrayContaining(['state', 'lock', 'drift']),
    );
    expect(brief((await checkJson(0, ['--state', '-'], options)).findings)).toContain(
      'medium secret-in-state random_password.a',
    );
  });

  test('a fenced monolith is said to be split, and gets no new split', async () => {
    const fence = resource('terraform_data.this_state_was_split', { id: 'fence' });
    fence.provider += '.see_the_new_roots_do_not_apply_here';
    const directory = writeRoot({ 'main.tf': PASSWORD_CODE, 'terraform.tfstate': stateText([fence]) });
    expect(await checkJson(2, [directory])).toMatchObject({
      findings: [{ code: 'state-fenced' }, { code: 'backend-local' }],
      secretsByComponent: [],
    });
  });

  test('a directory with nothing to check is an error', async () => {
    const { stdout, stderr } = await exits(1, runCli(['check', writeRoot({})]));
    expect([stdout, stderr]).toEqual(['', expect.stringContaining('no .tf files')]);
  });
});
