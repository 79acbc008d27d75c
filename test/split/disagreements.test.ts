import { describe, expect, it } from 'vitest';
import {
  applyMonolith,
  engineIn,
  exits,
  generate,
  instanceContents,
  needs,
  runCli,
  runScript,
  writeFiles,
} from '../support/index.js';

const APPLIED = `provider "random" {
  alias = "old"
}

resource "random_pet" "net_vpc" {}

resource "random_pet" "before" {
  keepers = { vpc = random_pet.net_vpc.id }
}

resource "random_pet" "app_gone" {
  provider = random.old
  keepers  = { vpc = random_pet.net_vpc.id }
}

resource "terraform_data" "app_sick" {}

resource "terraform_data" "db_single" {}
`;

const EDITED = `provider "random" {
  alias = "old"
}

resource "random_pet" "net_vpc" {}

resource "random_pet" "db_after" {
  keepers = { vpc = random_pet.net_vpc.id }
}

moved {
  from = random_pet.before
  to   = random_pet.between
}

moved {
  from = random_pet.between
  to   = random_pet.db_after
}

resource "terraform_data" "app_sick" {}

resource "terraform_data" "db_single" {
  count = 1
}

resource "terraform_data" "mon_new" {
  input = random_pet.db_after.id
}
`;

describe.runIf(needs('terraform'))('code and state that disagree', () => {
  it('are placed, reported, and migrated with the same changes pending', async () => {
    const monolith = await applyMonolith({ 'main.tf': APPLIED });
    const root = engineIn('terraform', monolith.directory);
    await root.must('taint', 'terraform_data.app_sick');
    writeFiles(monolith.directory, { 'main.tf': EDITED });
    const before = await root.pull();
    const split = await generate(monolith, {
      pins: ['*.net_*=network', '*.db_*=database', '*.app_*=compute', '*.mon_*=monitoring'],
    });

    const plan = JSON.parse(split.written['migration/plan.json']);
    const moves = Object.fromEntries(plan.components.map(({ name, moves }) => [name, moves.toSorted()]));
    expect(moves).toEqual({
      network: ['random_pet.net_vpc'],
      database: ['random_pet.before', 'terraform_data.db_single'],
      compute: ['random_pet.app_gone', 'terraform_data.app_sick'],
      monitoring: [],
    });
    const reported = plan.notices
      .filter(({ kind }) => kind === 'state-mismatch')
      .map(({ message }) => message)
      .join('\n');
    for (const text of [
      'mon_new is in the code but not',
      'app_gone is in the state but not',
      'calls it random_pet.before',
      '1 tainted',
    ]) {
      expect(reported).toContain(text);
    }

    await exits(2, runCli(['verify', split.out]));
    await exits(0, runScript(split, 'migrate.sh', ['--yes', '--allow-existing-changes']));
    const states = await Promise.all(split.roots.map((directory) => engineIn('terraform', directory).pull()));
    const withoutKeys = (contents) => contents.map((text) => JSON.stringify(JSON.parse(text).toSpliced(1, 1))).sort();
    expect(withoutKeys(instanceContents(...states))).toEqual(withoutKeys(instanceContents(before)));
  });
});
