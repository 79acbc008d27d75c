import { beforeAll, describe, expect, test } from 'vitest';
import { type Moto, needs, s3Backend, startMoto } from '../support/index.js';
import { appliedRoot, FREE, HOLDER } from './locked-root.js';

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
