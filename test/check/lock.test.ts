import os from 'node:os';
import { beforeAll, describe, expect, test } from 'vitest';
import {
  engineIn,
  holdLock,
  type Moto,
  needs,
  s3Backend,
  startConsul,
  startMoto,
  startPostgres,
  writeRoot,
} from '../support/index.js';
import { checkJson, footprint } from './cli.js';
import { backendBlock } from './subjects.js';

const FREE = 'The state is not locked.';
const HOLDER = new RegExp(`^The state is locked by \\S+@${os.hostname()} for apply, and has been for \\w`);

async function appliedRoot(engine: string, backend: string, workspace?: string) {
  const directory = writeRoot({ 'state.tf': backend, 'main.tf': 'resource "terraform_data" "a" {}\n' });
  const root = engineIn(engine, directory);
  await root.init();
  if (workspace) await root.must('workspace', 'new', workspace);
  await root.apply();
  const check = (status: number, ...flags: string[]) => checkJson(status, [directory, '--engine', engine, ...flags]);
  return {
    root,
    check,
    hold: () => holdLock(engine, directory, '-replace=terraform_data.a'),
    held: async (...flags: string[]) => (await check(2, ...flags)).findings.find(({ code }) => code === 'lock-held'),
  };
}

describe.runIf(needs('terraform', 'tofu', 'moto'))('s3', () => {
  let moto: Moto;
  beforeAll(async () => {
    moto = await startMoto();
  });

  test.each([
    ['terraform', undefined],
    ['tofu', 'stage'],
  ])('%s names the holder of a lock file, and writes nothing to the bucket', async (engine, workspace) => {
    const bucket = await moto.createBucket();
    const body = '<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>';
    await fetch(`${moto.url}/${bucket}?versioning`, { method: 'PUT', body });
    const versions = async () =>
      (await (await fetch(`${moto.url}/${bucket}?versions`)).text()).match(/<VersionId>[^<]+/g);
    const { root, check, hold, held } = await appliedRoot(engine, s3Backend(bucket), workspace);

    const whileFree = await versions();
    expect(whileFree?.length).toBeGreaterThan(2);
    expect((await check(0)).roots[0].passed).toContain(FREE);
    expect(await versions()).toEqual(whileFree);

    await hold();
    const whileHeld = await versions();
    const finding = await held();
    expect(finding?.message).toMatch(HOLDER);
    expect(await versions()).toEqual(whileHeld);
    const refusal = await root.attempt('plan', '-no-color');
    expect(finding?.details[0]).toBe(`lock ID: ${/ID: +(\S{36})$/m.exec(refusal.stderr)?.[1]}`);
  });

  test('an encrypted state, partial settings and a fresh checkout', async () => {
    const bucket = await moto.createBucket();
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

  test('a DynamoDB lock is not checked unless it may be asked for', async () => {
    const table = {
      TableName: 'locks',
      BillingMode: 'PAY_PER_REQUEST',
      KeySchema: [{ AttributeName: 'LockID', KeyType: 'HASH' }],
      AttributeDefinitions: [{ AttributeName: 'LockID', AttributeType: 'S' }],
    };
    await moto.call('dynamodb', table, 'DynamoDB_20120810.CreateTable');
    const backend = s3Backend(await moto.createBucket()).replace(/use_lockfile.*/, 'dynamodb_table = "locks"');
    const { check, hold, held } = await appliedRoot('terraform', backend);
    expect((await check(0, '--probe-lock')).roots[0].passed).toContain(FREE);
    // This would fail, had the probe kept the lock.
    await hold();
    const blind = await check(0);
    expect(blind.notChecked.map(({ code }) => code)).toContain('lock');
    expect(blind.roots[0].passed).not.toContain(FREE);
    expect((await held('--probe-lock'))?.message).toMatch(HOLDER);
  });
});

test.runIf(needs('terraform'))('local', async () => {
  const { hold, held, check } = await appliedRoot('terraform', '');
  const lock = await hold();
  expect((await held())?.message).toMatch(HOLDER);
  await lock.release();
  expect((await check(0)).roots[0].passed).toContain(FREE);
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
