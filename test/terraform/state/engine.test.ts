import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { findEngine } from '../../../src/io/engine/find.js';
import { runEngine, withEarlyValues } from '../../../src/io/engine/run.js';
import { tempDir, writeFiles } from '../../support/index.js';

function programs(scripts: Record<string, string>): string {
  const directory = tempDir();
  for (const [name, body] of Object.entries(scripts))
    fs.writeFileSync(path.join(directory, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return directory;
}

describe('finding the engine', () => {
  const both = { PATH: programs({ terraform: 'exit 1', tofu: 'exit 1' }) };
  const kindFor = (files, hints = {}, env = both) =>
    findEngine({ env, hints: { directory: writeFiles(tempDir(), files), ...hints } }).kind;

  it('prefers the flag, then the environment, then the earlier choice', () => {
    const remembered = { kind: 'tofu', command: '/earlier' } as const;
    const env = { ...both, STATESPLIT_ENGINE: 'terraform' };
    expect(findEngine({ flag: 'tofu', env, remembered }).command).toBe('tofu');
    expect(findEngine({ env, remembered }).command).toBe('terraform');
    expect(findEngine({ env: both, remembered })).toBe(remembered);
  });

  it('goes by the root, then the state, then PATH', () => {
    const lock = (host) => ({ '.terraform.lock.hcl': `provider "registry.${host}/hashicorp/null" {}` });
    expect(kindFor({ 'main.tofu': '', ...lock('terraform.io') })).toBe('tofu');
    expect(kindFor(lock('opentofu.org'), { writtenBy: 'terraform' })).toBe('tofu');
    expect(kindFor({}, { writtenBy: 'tofu' })).toBe('tofu');
    expect(kindFor({}, { writtenBy: 'terraform' }, { PATH: programs({ tofu: '' }) })).toBe('tofu');
    expect(kindFor({})).toBe('terraform');
  });

  it('asks a program of another name what it is', () => {
    const directory = programs({ wrapper: 'echo OpenTofu v1.9.0', other: 'echo hello' });
    expect(findEngine({ flag: path.join(directory, 'wrapper') }).kind).toBe('tofu');
    expect(() => findEngine({ flag: path.join(directory, 'other') })).toThrow('does not answer as Terraform');
  });

  it('needs none installed until one is named or run', async () => {
    const engine = findEngine({ env: { PATH: '' } });
    expect(() => findEngine({ flag: 'tofu', env: { PATH: '' } })).toThrow(
      '--engine: Cannot run tofu: it is not on PATH.',
    );
    await expect(runEngine(engine, [], { cwd: '.', env: { PATH: tempDir() } })).rejects.toThrow('Cannot run terraform');
  });
});

it('drops the variables for an OpenTofu too old to take them', async () => {
  const directory = programs({ tofu: '[ $# = 1 ] || { echo "flag provided but not defined: -var" >&2; exit 1; }' });
  const engine = { kind: 'tofu', command: path.join(directory, 'tofu') } as const;
  const result = await withEarlyValues(engine, ['-var=a=b'], (values) =>
    runEngine(engine, ['show', ...values], { cwd: '.' }),
  );
  expect(result.status).toBe(0);
});
