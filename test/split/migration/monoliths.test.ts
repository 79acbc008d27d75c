// Monoliths that are not as tidy as the smallest one.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  applyMonolith,
  engineIn,
  exits,
  expectNothingLeaked,
  expectRolledBack,
  generate,
  instanceContents,
  migrate,
  needs,
  parseState,
  readFiles,
  rollback,
  run,
  runCli,
  runScript,
  tempDir,
  writeFiles,
} from '../../support/index.js';
import { expectMigrated } from './faults.js';
import { edit, failingAt, monolithOf, rootOf, SECRET, SMALL, splitSmall } from './scenario.js';

describe.runIf(needs('terraform', 'tofu'))('a migration', () => {
  it('can be held to the changes that the monolith plans, tainted and deposed objects included', async () => {
    const applied = await applyMonolith(SMALL);
    const file = path.join(applied.directory, 'terraform.tfstate');
    const state = JSON.parse(fs.readFileSync(file, 'utf8'));
    const [web] = state.resources[0].instances;
    state.resources[0].instances = [
      { ...web, status: 'tainted' },
      { ...web, deposed: '00000001', attributes: { ...web.attributes, id: 'old' } },
    ];
    fs.writeFileSync(file, JSON.stringify(state));
    writeFiles(applied.directory, {
      'clock.tf': 'resource "terraform_data" "net_clock" {\n  input = timestamp()\n}\n',
    });
    const root = engineIn('terraform', applied.directory);
    await root.apply('-target=terraform_data.net_clock');
    const split = await generate({ ...applied, state: await root.pull() });

    const { stderr } = await exits(2, runScript(split, 'migrate.sh'));
    expect(stderr).toMatch(/is tainted.*deposed object.*net_clock will be updated.*--allow-existing-changes/s);
    const flags = ['--yes', '--allow-existing-changes'];
    await exits(1, runScript(split, 'migrate.sh', flags, failingAt(split, 'network plan')));
    fs.rmSync(path.join(split.out, 'migration/work'), { recursive: true });

    // The same action on the same address, for one more reason.
    edit(path.join(split.out, 'network/clock.tf'), 'timestamp()', '"fixed"');
    expect((await exits(2, runScript(split, 'migrate.sh', flags))).stderr).toContain('network does not plan clean');
    edit(path.join(split.out, 'network/clock.tf'), '"fixed"', 'timestamp()');
    await exits(0, runScript(split, 'migrate.sh', flags));
    const states = await Promise.all(['network', 'compute'].map((name) => rootOf(split, name).pull()));
    expect(instanceContents(...states)).toEqual(instanceContents(split.monolith.state));
    await rollback(split);
    expect(instanceContents(await root.pull())).toEqual(instanceContents(split.monolith.state));
  });

  it('carries out pending moves, and a rollback restores every address', async () => {
    const data =
      'data "terraform_remote_state" "other" {\n  backend = "local"\n  config  = { path = "../other.tfstate" }\n}\n';
    const applied = await applyMonolith(SMALL);
    fs.copyFileSync(path.join(applied.directory, 'terraform.tfstate'), path.join(applied.work, 'other.tfstate'));
    writeFiles(applied.directory, { 'data.tf': data });
    const root = engineIn('terraform', applied.directory);
    await root.apply();
    edit(path.join(applied.directory, 'main.tf'), /app_web/g, 'app_server');
    writeFiles(applied.directory, {
      'moved.tf': 'moved {\n  from = terraform_data.app_web\n  to   = terraform_data.app_server\n}\n',
    });
    const addresses = await root.must('state', 'list');
    const split = await generate(applied);
    await migrate(split);
    await expectMigrated(split);
    expect(await rootOf(split, 'compute').must('state', 'list')).toContain('app_server');
    await rollback(split);
    expect(await root.must('state', 'list')).toBe(addresses);
    await migrate(split);
  });

  it('gives each root its own variables, in a checkout that lacks the files of values', async () => {
    const variables = `variable "cidr" {}
variable "token" {
  default = ""
}
resource "terraform_data" "net_range" {
  input = var.cidr
}
resource "terraform_data" "app_token" {
  input = var.token
}
output "token" {
  value = terraform_data.app_token.output
}
`;
    const applied = await applyMonolith({ ...SMALL, 'variables.tf': variables, 'terraform.tfvars': 'cidr = "10/8"\n' });
    await engineIn('terraform', applied.directory).apply(`-var=token=${SECRET}`);
    const split = await generate(applied, { flags: ['--var', `token=${SECRET}`] });
    for (const name of Object.keys(split.written)) if (name.endsWith('.tfvars')) fs.rmSync(path.join(split.out, name));
    await exits(2, runScript(split, 'migrate.sh'));
    const { stderr } = await exits(0, runScript(split, 'migrate.sh', ['--yes', `--var=token=${SECRET}`]));
    expect(stderr).toContain('network lacks a file of values');
    expectNothingLeaked({ ...split, written: { log: readFiles(split.out)['migration/work/migrate.log'] } });
  });

  it('moves a state that Terraform wrote with OpenTofu, from the code alone', async () => {
    const applied = await applyMonolith({ ...SMALL, 'pet.tf': 'resource "random_pet" "app_name" {\n  count = 2\n}\n' });
    const split = await generate({ ...applied, engine: 'tofu' }, { flags: ['--no-state'] });
    await migrate(split);
    await expectMigrated(split);
    await rollback(split);
    await monolithOf(split).plansClean();
  });

  it('takes a component with no instances, and goes on in a checkout that was never initialised', async () => {
    const split = await splitSmall({
      'alarms.tf':
        'resource "terraform_data" "mon_alarm" {\n  count = 0\n}\n\noutput "alarms" {\n  value = length(terraform_data.mon_alarm)\n}\n',
    });
    await migrate(split);
    for (const root of split.roots) fs.rmSync(path.join(root, '.terraform'), { recursive: true });
    await migrate(split);
    await rollback(split);
    await expectRolledBack(split);
  });

  it('writes files only, for a state with no code', async () => {
    const { monolith } = await splitSmall();
    const text = fs.readFileSync(path.join(monolith.directory, 'terraform.tfstate'), 'utf8');
    const cwd = writeFiles(tempDir(), { 'pulled.json': Buffer.from(`\uFEFF${text}`, 'utf16le') });
    const pins = ['--pin', '*.net_*=network', '--pin', '*.app_*=compute'];
    await exits(
      0,
      runCli(['generate', '--state', 'pulled.json', '--out', 'out', '--engine', 'terraform', ...pins], { cwd }),
    );
    await exits(0, run('bash', ['out/migration/migrate.sh'], { cwd }));
    const written = Object.entries(readFiles(path.join(cwd, 'out/migration/work/states')));
    const [compute, fenced, network] = written.map(([, state]) => parseState(state));
    expect(instanceContents(compute, network)).toEqual(instanceContents(monolith.state));
    const root = engineIn('terraform', monolith.directory);
    await root.must('state', 'push', path.join(cwd, 'out/migration/work/states', written[1][0]));
    expect(fenced.serial).toBe(monolith.state.serial + 1);
    await exits(1, root.attempt('plan'));
  });
});
