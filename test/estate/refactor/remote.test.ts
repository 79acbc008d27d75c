import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it } from 'vitest';
import {
  applyMonolith,
  exits,
  expectRolledBack,
  expectRootsClean,
  generate,
  migrate,
  needs,
  rollback,
  run,
  runCli,
  tempDir,
  usually,
  verify,
  writeFiles,
} from '../../support/index.js';

const PACKAGE = {
  LICENSE: 'Permission is granted to do anything.\n',
  'shared/label/main.tf': 'resource "terraform_data" "label" {\n  input = file("${path.module}/label.txt")\n}\n',
  'shared/label/label.txt': 'label\n',
  'stack/motd.tpl': 'Hello ${name}\n',
  'stack/main.tf': `variable "name" {}

resource "terraform_data" "net_vpc" {
  input = "\${path.module}/stored"
}

resource "terraform_data" "app_web" {
  input = [terraform_data.net_vpc.id, templatefile("\${path.module}/motd.tpl", { name = var.name })]
}

module "app_label" {
  source = "../shared/label"
}

output "id" {
  value = terraform_data.app_web.id
}
`,
};

async function monolithFromGit(engine: string, files = PACKAGE) {
  const cwd = writeFiles(tempDir(), files);
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'First'], ['tag', 'v1']])
    await exits(0, run('git', args, { cwd }));
  const source = `git::${pathToFileURL(cwd)}//stack?ref=v1`;
  const main = `module "stack" {\n  source = "${source}"\n  name   = "shop"\n}\n\noutput "id" {\n  value = module.stack.id\n}\n`;
  return applyMonolith({ 'main.tf': main }, { engine });
}

describe.runIf(needs('terraform', 'tofu', 'git'))('a module from git', () => {
  it.each(usually('tofu'))('is opened with its licence, migrated and rolled back on %s', async (engine) => {
    const monolith = await monolithFromGit(engine);
    const unasked = JSON.parse((await exits(0, runCli(['plan', monolith.directory, '--format', 'json']))).stdout);
    expect(unasked.opened).toEqual([]);
    expect(unasked.notices.find(({ kind }) => kind === 'module-opened').remedy).toMatch(/^--open module.stack copies/);

    const pins = ['*.net_*=network', '*.app_*=compute'];
    const split = await generate(monolith, { pins, flags: ['--open', 'module.stack'] });
    expect(split.printed[0].replace(/\s+/g, ' ')).toContain('Your team owns it from now on');
    for (const root of ['network', 'compute'])
      expect(split.written[`${root}/modules/stack/LICENSE`]).toBe(PACKAGE.LICENSE);
    await verify(split);
    await migrate(split);

    // The new roots need nothing that was downloaded.
    const downloaded = path.join(monolith.directory, '.terraform/modules');
    fs.renameSync(downloaded, `${downloaded}.away`);
    await expectRootsClean(split);
    fs.renameSync(`${downloaded}.away`, downloaded);
    await rollback(split);
    await expectRolledBack(split);
  });

  it('stays closed when a module inside it stores its own directory', async () => {
    const stores = 'resource "terraform_data" "label" {\n  input = path.module\n}\n';
    const { directory } = await monolithFromGit('terraform', { ...PACKAGE, 'shared/label/main.tf': stores });
    const { stderr } = await exits(1, runCli(['plan', directory, '--open', 'module.stack']));
    expect(stderr.replace(/\s+/g, ' ')).toContain('module.app_label.terraform_data.label stores a path');
  });
});
