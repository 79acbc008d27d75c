import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import {
  applyMonolith,
  engineIn,
  exits,
  expectNothingLeaked,
  generate,
  needs,
  run,
  runCli,
  runScript,
  verify,
  writeFiles,
} from '../../../support/index.js';
import { followRunbook } from './support.js';

const it = test.runIf(needs('terraform', 'tofu', 'shellcheck'));
const flags = ['--method', 'import'];

const MIXED = {
  'versions.tf': `terraform {
  required_providers {
    rnd = {
      source = "hashicorp/random"
    }
  }
}

provider "rnd" {
  alias = "replica"
}
`,
  'main.tf': `
variable "size" {
  default = 4
}

provider "tls" {
  proxy {
    username = random_id.net_vpc.hex
    url      = "http://127.0.0.1:1"
  }
}

resource "random_id" "net_vpc" {
  provider    = rnd.replica
  byte_length = var.size
  prefix      = "vpc,"
}

import {
  provider = rnd
  to       = random_integer.net_port
  id       = "5432,5000,6000"
}

resource "random_integer" "net_port" {
  provider = rnd
  min      = 5000
  max      = 6000
}

module "app_node" {
  source   = "./node"
  for_each = toset(["a.b", "quo\\"te $(touch INJECTED)"])
  vpc      = random_id.net_vpc.hex
}

resource "tls_private_key" "app_key" {
  algorithm = "ED25519"
}

output "vpc" {
  value = random_id.net_vpc.hex
}

output "password" {
  value     = module.app_node["a.b"].password
  sensitive = true
}
`,
  'node/main.tf': `
variable "vpc" {}

resource "random_uuid" "slot" {
  count = 2
}

resource "random_password" "admin" {
  length  = 16
  special = false
  keepers = { vpc = var.vpc }
}

output "password" {
  value = random_password.admin.result
}
`,
};

it.each(['terraform', 'tofu'])(
  'imports what it can, hands over the rest, and empties the monolith on %s',
  async (engine) => {
    const split = await generate(await applyMonolith(MIXED, { engine }), { flags });
    expect(split.printed[0]).toContain('module.app_node.random_password.admin');
    await exits(0, run(engine, ['fmt', '-check', '-recursive'], { cwd: split.out }));
    await verify(split);
    expect(split.printed[1]).toMatch(/network .* 2 to import\ncompute .* 4 to import\nthe monolith .* 9 to forget/);

    expect(await followRunbook(split)).toHaveLength(6);
    const { directory, code } = split.monolith;
    expectNothingLeaked(split);

    const [, fence] = /```hcl\n([^`]*)/.exec(split.written['migration/RUNBOOK.md']) ?? [];
    const monolith = engineIn(engine, writeFiles(directory, { 'fence.tf': fence }));
    await monolith.apply();
    for (const name of ['fence.tf', 'removed.tf', 'new_roots.tf']) fs.rmSync(path.join(directory, name));
    writeFiles(directory, code);
    await monolith.init();
    expect((await exits(1, monolith.attempt('plan', '-no-color'))).all).toContain('Provider configuration not present');
  },
);

it('finds a wrong id, a dropped import and a missing removed block, and never overwrites a state', async () => {
  const monolith = await applyMonolith({
    'main.tf': `
resource "random_integer" "net_port" {
  min = 1
  max = 9
}

resource "random_pet" "app_name" {}

resource "random_uuid" "app_id" {}
`,
  });
  const split = await generate(monolith, { flags });
  const edit = (name: string, from: RegExp | string, to: string) =>
    writeFiles(split.out, { [name]: split.written[name].replace(from, to) });
  edit('network/imports.tf', ',1,9', ',0,9');
  edit('migration/monolith/removed.tf', 'random_pet.app_name', 'random_pet.other');
  edit('compute/main.tf', /resource "random_uuid".*/, '');
  edit('compute/imports.tf', /import \{[^}]*\}/, '');
  const { stdout } = await exits(2, runCli(['verify', split.out]));
  expect(stdout).toContain('lost     random_uuid.app_id');
  expect(stdout).toContain('replace  random_integer.net_port (min)');
  expect(stdout).toContain('destroy  random_pet.app_name');

  edit('migration/hand-over.txt', /$/, 'random_integer.net_prot\n');
  expect((await exits(1, runCli(['verify', split.out]))).stderr).toContain('random_integer.net_port');
  expect((await exits(2, runScript(split, 'hand-over.sh'))).stderr).toContain('random_integer.net_prot');

  // As an editor on Windows saves it.
  writeFiles(split.out, { 'migration/hand-over.txt': '\uFEFFrandom_integer.net_port\r\n' });
  await exits(0, runScript(split, 'hand-over.sh'));
  expect((await exits(0, runScript(split, 'hand-over.sh'))).stdout).toContain('nothing to do');
  await engineIn('terraform', split.roots[0]).plansClean();

  // Applied too early, this root has made a pet of its own.
  const compute = engineIn('terraform', split.roots[1]);
  await compute.init();
  await compute.apply();
  const early = await compute.pull();
  edit('migration/hand-over.txt', '', '');
  expect((await exits(2, runScript(split, 'hand-over.sh'))).stderr).toContain('Nothing is ever overwritten');
  expect(await compute.pull()).toEqual(early);
  await exits(0, run('shellcheck', ['hand-over.sh'], { cwd: path.join(split.out, 'migration') }));
});

it('rehearses an encrypted monolith with a module that has its own provider, and keeps the passphrase private', async () => {
  const code = {
    'main.tf': `
terraform {
  encryption {
    key_provider "pbkdf2" "key" {
      passphrase = "correct-horse-battery-staple"
      iterations = 200000
    }
    method "aes_gcm" "method" {
      keys = key_provider.pbkdf2.key
    }
    state {
      method = method.aes_gcm.method
    }
  }
}

resource "random_uuid" "net_id" {}

module "app_old" {
  source = "./old"
}

output "id" {
  value = random_uuid.net_id.result
}
`,
    'old/main.tf': `
provider "tls" {
  proxy {
    from_env = false
  }
}

resource "tls_private_key" "key" {
  algorithm = "ED25519"
}
`,
  };
  const split = await generate(await applyMonolith(code, { engine: 'tofu' }), { flags });
  // A change that is already pending has the monolith planned twice: as it is, and as it will be.
  const pending = (text: string): string => text.replace('= random_uuid.net_id.result', '= "other"');
  writeFiles(split.monolith.directory, { 'main.tf': pending(code['main.tf']) });
  writeFiles(split.out, { 'network/main.tf': pending(split.written['network/main.tf']) });
  const { stdout } = await exits(0, runCli(['verify', split.out, '--allow-existing-changes', '--allow-changed-code']));
  expect(stdout).toMatch(/the monolith .* 1 to forget.*output\.id \(value\), as in the monolith/s);
  expect(split.written['migration/RUNBOOK.md']).toContain('tofu state rm module.app_old');
  expect(fs.statSync(path.join(split.out, 'migration/monolith/main.tf')).mode & 0o077).toBe(0);
  expect(split.written['migration/monolith/.gitignore']).toMatch(/^\*$/m);
});
