import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { BY_FILES, BY_WORKSPACE, CODE, LOCAL_FILES, repository, VALUES } from '../split/environments/repository.js';
import { ENGINES, exits, hcpBackend, managedInstances, needs, run, startHcp, startMoto } from '../support/index.js';

const NAMES = ['dev', 'prod'];
const ROOTS = ['network', 'compute'];

/** random_id is imported, and the others are handed over. Each has an instance that only prod has. */
const IMPORTED = `${CODE}
resource "random_id" "net_zone" {
  count       = var.env == "prod" ? 2 : 1
  byte_length = 4
}

resource "random_pet" "app_extra" {
  count = var.env == "prod" ? 1 : 0
}

output "zones" {
  value = random_id.net_zone[*].hex
}
`;

describe.runIf(needs('terraform', 'tofu', 'terragrunt', 'moto')).each(ENGINES)('environments with %s', (engine) => {
  it('are imported one at a time, each by its own ids', async () => {
    const repo = repository({ ...LOCAL_FILES, 'main.tf': IMPORTED }, BY_FILES, engine);
    await repo.applyAll();
    await repo.generate('--method', 'import');
    await exits(0, repo.cli('verify', repo.out));
    for (const name of NAMES) {
      const before = await (await repo.enter(repo.directory, name)).pull();
      await exits(0, repo.script('hand-over.sh', '--yes', '--env', name));
      const after = [];
      for (const root of ROOTS) {
        const there = await repo.enter(path.join(repo.out, root), name);
        expect(await there.apply(...there.values)).toContain('0 added, 0 changed, 0 destroyed');
        after.push(await there.pull());
      }
      const ids = (...states) =>
        managedInstances(...states)
          .map(({ attributes }) => attributes.id)
          .sort();
      expect(ids(...after)).toEqual(ids(before));
      await exits(0, repo.script('hand-over.sh', '--count', '--env', name));
    }
  });

  it('become child modules one at a time', async () => {
    const repo = repository(LOCAL_FILES, BY_FILES, engine);
    await repo.applyAll();
    await repo.generate('--method', 'moved');
    await exits(0, repo.cli('verify', repo.out));
    for (const name of NAMES) {
      await repo.plansClean(repo.directory, 'prod');
      const root = await repo.enter(repo.out, name);
      expect(await root.apply(...root.values)).toContain('0 added, 0 changed, 0 destroyed');
      expect(await root.must('state', 'list')).toContain('module.compute.terraform_data.app_web');
    }
  });

  it.each([
    ['backend files', LOCAL_FILES, BY_FILES],
    ['workspaces', { ...VALUES, 'main.tf': CODE }, BY_WORKSPACE],
  ])('are chosen by one variable under Terragrunt, with %s', async (_, files, environments) => {
    const repo = repository(files, environments, engine);
    await repo.applyAll();
    await repo.generate('--wiring', 'terragrunt');
    await exits(0, repo.cli('verify', repo.out));
    for (const name of NAMES) await exits(0, repo.script('migrate.sh', '--yes', '--env', name));
    for (const name of [...NAMES, 'dev']) {
      const env = { STATESPLIT_ENV: name, TG_TF_PATH: engine, TG_NON_INTERACTIVE: 'true' };
      const { all } = await exits(
        0,
        run('terragrunt', ['run', '--all', '--', 'plan', '-detailed-exitcode'], { cwd: repo.out, env }),
      );
      expect(all.match(/No changes/g)).toHaveLength(2);
    }
  });

  it('leave a kept root where each was, and roll back', async () => {
    const repo = repository(LOCAL_FILES, BY_FILES, engine, { components: { network: { keep: true } } });
    await repo.applyAll();
    await repo.generate();
    for (const name of NAMES) {
      await exits(0, repo.script('migrate.sh', '--yes', '--env', name));
      for (const root of ROOTS) await repo.plansClean(path.join(repo.out, root), name);
    }
    await exits(0, repo.script('rollback.sh', '--yes', '--env', 'prod'));
    await repo.plansClean(repo.directory, 'prod');
  });

  it('need nothing but their workspaces, even in a checkout that was never initialised', async () => {
    const code = CODE.replace('variable "env" {}\n', '').replaceAll('var.env', 'terraform.workspace');
    const repo = repository({ 'main.tf': code }, { dev: { workspace: 'dev' }, prod: { workspace: 'prod' } }, engine);
    await repo.applyAll();
    expect(Object.keys((await repo.generate()).files).join(' ')).not.toMatch(/environment\.tf|\.tfvars/);
    fs.rmSync(path.join(repo.directory, '.terraform'), { recursive: true });
    for (const name of NAMES) await exits(0, repo.script('migrate.sh', '--yes', '--env', name));
    for (const name of NAMES) await repo.plansClean(path.join(repo.out, 'compute'), name);
  });
});

it.runIf(needs('tofu', 'moto'))("follow the variables in OpenTofu's backend", async () => {
  const bucket = await (await startMoto()).createBucket();
  const backend = `terraform {
  backend "s3" {
    bucket         = "${bucket}"
    key            = "states/\${var.env}.tfstate"
    region         = "us-east-1"
    use_path_style = true
  }
}
`;
  const environments = { dev: { varFiles: ['envs/dev.tfvars'] }, prod: { varFiles: ['envs/prod.tfvars'] } };
  const repo = repository({ ...VALUES, 'main.tf': CODE, 'backend.tf': backend }, environments, 'tofu');
  await repo.applyAll();
  expect((await repo.generate()).files['network/backend.tf']).toContain('"states/network/${var.env}.tfstate"');
  for (const name of NAMES) await exits(0, repo.script('migrate.sh', '--yes', '--env', name));
  for (const name of NAMES) await repo.plansClean(path.join(repo.out, 'compute'), name);
});

it.runIf(needs('tofu'))('share a prefix in the remote backend', async () => {
  const hcp = await startHcp();
  vi.stubEnv('TF_FORCE_LOCAL_BACKEND', '1');
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of NAMES) hcp.create(`app-${name}`);
  const files = { ...VALUES, 'main.tf': CODE, 'backend.tf': hcpBackend('remote', 'prefix = "app-"') };
  const repo = repository(files, BY_WORKSPACE, 'tofu');
  await repo.applyAll();
  await repo.generate();
  for (const name of NAMES) await exits(0, repo.script('migrate.sh', '--yes', '--env', name));
  for (const name of NAMES) await repo.plansClean(path.join(repo.out, 'compute'), name);
  const expected = ['', 'network-', 'compute-'].flatMap((root) => NAMES.map((name) => `${root}app-${name}`));
  expect([...hcp.workspaces.keys()].sort()).toEqual(expected.sort());
});
