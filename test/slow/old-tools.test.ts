// Whole migrations with the oldest engines that docs/migration.md names, and with each awk.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { oldEngine } from '../../scripts/toolchain.js';
import { AWKS } from '../split/migration/awk.js';
import { judgeSplit, needs, REPO, run, tempDir, toolPath } from '../support/index.js';

/** Makes `name` on PATH the given program, for this test. */
function putOnPath(name: string, program: string): void {
  const bin = tempDir();
  fs.symlinkSync(program, path.join(bin, name));
  vi.stubEnv('PATH', `${bin}${path.delimiter}${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
}

// Terraform 1.3 has no `terraform_data`.
const OLD_CODE = {
  'main.tf': `resource "random_password" "net_key" {
  length = 12
}

resource "null_resource" "net_zone" {
  for_each = toset(["a", "b c"])
}

resource "null_resource" "app_web" {
  triggers = { zone = null_resource.net_zone["b c"].id, key = random_password.net_key.result }
}

output "web" {
  value = null_resource.app_web.id
}
`,
};

describe.runIf(needs('terraform', 'tofu', ...AWKS))('a migration and its rollback', () => {
  it.each([
    ['terraform', 'terraform=1.3.9'],
    ['tofu', 'opentofu=1.9.1'],
  ])('run on %s as %s', async (engine, release) => {
    putOnPath(engine, oldEngine(release));
    expect((await run(engine, ['version'])).stdout).toContain(` v${release.split('=')[1]}\n`);
    await judgeSplit(OLD_CODE, { engine });
  });

  it.each(AWKS)('run with %s as awk', async (name) => {
    putOnPath('awk', toolPath(name));
    await judgeSplit(path.join(REPO, 'test/cases/modules'));
  });
});
