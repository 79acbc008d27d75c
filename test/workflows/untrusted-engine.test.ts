// `verify` and `check` with an engine that repeats secrets, or that runs behind a wrapper which changes its answers.
import path from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { checkJson } from '../check/cli.js';
import { edit, splitSmall, wrapEngine } from '../split/migration/scenario.js';
import { ENGINES, exits, needs, runCli, type Split, writeFiles } from '../support/index.js';

const USES_VALUES = `variable "password" {
  sensitive = true
}

variable "settings" {
  type    = object({ ranges = list(string) })
  default = { ranges = ["10.0.0.0/8"] }
}

variable "mode" {
  default = "0644"
}

resource "terraform_data" "app_direct" {
  input = parseint(var.password, 16)
}

resource "terraform_data" "app_computed" {
  input = [for part in split("-", var.password) : parseint(strrev(part), 16)]
}

resource "terraform_data" "app_nested" {
  input = cidrhost(var.settings.ranges[0], 1)
}

resource "local_file" "app_provider" {
  count           = var.mode == "0644" ? 0 : 1
  filename        = "unused"
  content         = ""
  file_permission = var.mode
}
`;

describe.runIf(needs(...ENGINES)).each(ENGINES)('%s', (engine) => {
  it("shows no value from a file, a flag or the environment in the engine's errors", async () => {
    const files = { 'values.tf': USES_VALUES, 'terraform.tfvars': 'password = "abcdef0123"\n' };
    const { out, monolith } = await splitSmall(files, { engine });
    const long = `CANARY \\"one\\"\\n${'CANARY two '.repeat(12)}`;
    writeFiles(monolith.work, { 'other.tfvars': `password = "${long}"\n` });
    const args = ['--var-file', path.join(monolith.work, 'other.tfvars'), '--var', 'settings={ranges=["CANARY3"]}'];
    const env = { TF_VAR_mode: 'CANARY4', STATESPLIT_ENGINE: engine };
    for (const command of [
      ['verify', out],
      ['check', monolith.directory, '--drift'],
    ]) {
      const { status, all } = await runCli([...command, ...args], { env });
      expect(status).not.toBe(0);
      for (const name of ['direct', 'computed', 'nested', 'provider']) expect(all).toContain(`"app_${name}"`);
      expect(all).not.toMatch(/CANARY|YRANAC/i);
    }
  });
});

describe.runIf(needs('terraform'))('behind a wrapper', () => {
  let split: Split;
  beforeAll(async () => {
    const guarded =
      'resource "terraform_data" "app_z" {\n  lifecycle {\n    postcondition {\n      condition     = self.id != var.banned\n      error_message = "Banned."\n    }\n  }\n}\n\nvariable "banned" {\n  default = ""\n}\n';
    split = await splitSmall({ 'guarded.tf': guarded });
  });
  const on = (command: string, does: string) => `if [ "$1" = ${command} ]; then ${does}; exit 0; fi`;
  const banned = () => split.monolith.state.resources.find(({ name }) => name === 'app_z').instances[0].attributes.id;

  it.each([
    [
      'hides a failure of the plan',
      () => on('plan', `TF_VAR_banned=${banned()} real "$@" 2>/dev/null`),
      /ended with an error/,
    ],
    [
      'narrows the plan',
      () => on('plan', 'real "$@" -target=terraform_data.net_vpc'),
      /covers 1 of the 3 instances|as incomplete/,
    ],
    ['makes no plan', () => on('plan', ':'), /show/],
    ['prints nothing', () => on('show', ':'), /no readable plan|not a plan/],
    ['cuts the plan short', () => on('show', 'real "$@" | head -c 700'), /no readable plan|not a plan/],
    ['shows the state and not the plan', () => on('show', 'real show -json'), /no readable plan|not a plan/],
  ])('that %s, nothing passes', async (_, hook, message) => {
    const { env } = wrapEngine(split, hook());
    expect((await exits(2, runCli(['verify', split.out], { env }))).all).toMatch(message);
    const { roots, notChecked } = await checkJson(1, [split.monolith.directory, '--drift', '--fail-on', 'critical'], {
      env,
    });
    expect(roots[0].passed).not.toContain('No drift was found.');
    expect(notChecked.find(({ code }) => code === 'drift')?.error).toMatch(message);
  });

  it('that always exits 0, a change and an error are still found', async () => {
    const { env } = wrapEngine(split, 'real "$@"; exit 0');
    await exits(0, runCli(['verify', split.out], { env }));
    edit(path.join(split.out, 'network', 'main.tf'), '/16', '/17');
    expect((await exits(2, runCli(['verify', split.out], { env }))).all).toMatch(/update.*net_vpc|net_vpc.*update/);
    edit(path.join(split.out, 'network', 'main.tf'), '"10.0.0.0/17"', 'var.absent');
    expect((await exits(2, runCli(['verify', split.out], { env }))).all).toContain('undeclared input variable');
  });
});
