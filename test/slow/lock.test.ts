import { expect, test } from 'vitest';
import { checkJson, footprint } from '../check/cli.js';
import { appliedRoot, FREE, HOLDER } from '../check/locked-root.js';
import { backendBlock } from '../check/subjects.js';
import {
  engineIn,
  holdLock,
  needs,
  s3Backend,
  startConsul,
  startMoto,
  startPostgres,
  writeRoot,
} from '../support/index.js';

test.runIf(needs('tofu', 'moto'))('an encrypted state on s3, partial settings and a fresh checkout', async () => {
  const bucket = await (await startMoto()).createBucket();
  const encryption = `
      variable "passphrase" {}
      terraform {
        encryption {
          key_provider "pbkdf2" "a" {
            passphrase = var.passphrase
            iterations = 200000
          }
          method "aes_gcm" "a" { keys = key_provider.pbkdf2.a }
          state { method = method.aes_gcm.a }
        }
      }
      resource "terraform_data" "a" {}
    `;
  const code = {
    'state.tf': s3Backend(bucket).replace(/ key .*/, ''),
    'main.tf': encryption,
    'terraform.tfvars': 'passphrase = "long enough to be a passphrase"\n',
  };
  const [directory, checkout] = [writeRoot(code), writeRoot(code)];
  const root = engineIn('tofu', directory);
  await root.init('-backend-config=key=one');
  await root.apply();
  await holdLock('tofu', directory, '-replace=terraform_data.a');

  const before = footprint(checkout);
  const report = await checkJson(2, [checkout, '--drift', '--backend-config', 'key=one']);
  expect(report.findings).toMatchObject([{ code: 'lock-held', message: expect.stringMatching(HOLDER) }]);
  expect(report.roots[0].passed).toEqual(
    expect.arrayContaining(['OpenTofu encrypts the state.', 'No drift was found.']),
  );
  expect(footprint(checkout)).toEqual(before);

  await engineIn('tofu', checkout).init('-backend-config=key=two');
  const { notChecked } = await checkJson(2, [checkout, '--drift', '--backend-config', 'key=one']);
  expect(notChecked.find(({ code }) => code === 'drift')?.error).toContain('initialised for another state');
});

test.runIf(needs('terraform', 'consul')).each([undefined, 'stage'])('consul, workspace %s', async (workspace) => {
  const backend = backendBlock('consul', `address = "${(await startConsul()).address}"`, 'path = "prod"');
  const { hold, held, check } = await appliedRoot('terraform', backend, workspace);
  expect((await check(0)).roots[0].passed).toContain(FREE);
  await hold();
  expect((await held())?.message).toMatch(HOLDER);
});

test.runIf(needs('tofu', 'postgres'))('PostgreSQL knows no holder, and none is made up', async () => {
  const backend = backendBlock('pg', `conn_str = "${(await startPostgres()).connStr}"`);
  const { hold, held, check } = await appliedRoot('tofu', backend);
  expect((await check(0, '--probe-lock')).roots[0].passed).toContain(FREE);
  await hold();
  expect((await held('--probe-lock'))?.message).toBe('The state is locked.');
});
