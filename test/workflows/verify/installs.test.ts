import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import {
  ENGINES,
  engineIn,
  exits,
  needs,
  readFiles,
  run,
  runCli,
  tempDir,
  writeFiles,
  writeRoot,
} from '../../support/index.js';
import { migrationFor } from '../../terraform/state/written-split.js';

describe.runIf(needs(...ENGINES)).each(ENGINES)('on %s, verify', (engine) => {
  const origin = path.join(tempDir(), 'origin');
  const code = {
    a: `resource "random_id" "a" { byte_length = 4 }\nmodule "remote" { source = "git::file://${encodeURI(origin)}" }\n`,
    b: 'resource "random_id" "b" { byte_length = 4 }\n',
    c: 'resource "random_id" "c" { byte_length = 4 }\n',
  };
  let work = '';

  beforeAll(async () => {
    writeFiles(origin, { 'main.tf': 'resource "terraform_data" "where" { input = path.module }' });
    const git = 'git init -q && git add . && git -c user.name=test -c user.email=test@example.invalid commit -qm first';
    await exits(0, run('sh', ['-c', git], { cwd: origin }));
    const directory = writeRoot({ 'main.tf': Object.values(code).join('') });
    const root = engineIn(engine, directory);
    await root.init();
    await root.apply();
    const parts = {
      a: { moves: ['random_id.a', 'module.remote'] },
      b: { moves: ['random_id.b'] },
      c: { moves: ['random_id.c'] },
    };
    const migration = migrationFor(await root.must('state', 'pull'), parts, { engine });
    work = writeFiles(path.dirname(directory), { 'split/migration/migration.json': JSON.stringify(migration) });
    const lock = fs.readFileSync(path.join(directory, '.terraform.lock.hcl'));
    for (const [name, text] of Object.entries(code))
      writeFiles(path.join(work, 'split', name), { 'main.tf': text, '.terraform.lock.hcl': lock });
    fs.rmSync(origin, { recursive: true });
  });

  it("needs no source for the providers and modules that the monolith has, and leaves the monolith's as they were", async () => {
    const config = writeFiles(tempDir(), {
      rc: `provider_installation {\n  filesystem_mirror { path = "${tempDir()}" }\n}`,
    });
    const before = readFiles(work);
    await exits(0, runCli(['verify', 'split'], { cwd: work, env: { TF_CLI_CONFIG_FILE: path.join(config, 'rc') } }));
    expect(readFiles(work)).toEqual(before);
    await engineIn(engine, path.join(work, 'monolith')).plansClean();
  });

  it('fetches any other provider once, and never applies', async () => {
    fs.rmSync(path.join(work, 'monolith/.terraform/providers'), { recursive: true });
    const [spy, log] = [path.join(tempDir(), engine), path.join(work, 'calls')];
    fs.writeFileSync(spy, `#!/bin/sh\necho "$*" >>"${log}"\nexec ${engine} "$@"\n`, { mode: 0o755 });
    await exits(0, runCli(['verify', 'split', '--engine', spy], { cwd: work }));
    const calls = fs.readFileSync(log, 'utf8').trim().split('\n');
    expect(calls.filter((call) => call.startsWith('init') && !call.includes('-plugin-dir'))).toHaveLength(1);
    expect(new Set(calls.map((call) => call.split(' ')[0]))).toEqual(new Set(['init', 'plan', 'show']));
  });
});
