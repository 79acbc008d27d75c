// Every fault at every engine call of both scripts. `test/split/migration` runs the points around each push.
import { beforeAll, describe, expect, it } from 'vitest';
import { callsOf, FAULTS, type Fault, survive, surviveEachPush } from '../split/migration/faults.js';
import { keeping, splitSmall } from '../split/migration/scenario.js';
import { migrate, needs, type Split } from '../support/index.js';

// docs/migration.md gives these counts.
describe.runIf(needs('terraform')).each([
  ['migrate.sh', 26],
  ['rollback.sh', 16],
] as const)('%s', (script, count) => {
  let split: Split;
  const seen = new Set<string>();
  beforeAll(async () => {
    split = await splitSmall();
    if (script === 'rollback.sh') await migrate(split);
    expect(await callsOf(split, script)).toHaveLength(count);
  });

  const calls = Array.from({ length: count }, (_, index) => index + 1);
  describe.each(Object.keys(FAULTS) as Fault[])('when the engine %s', (fault) => {
    it.each(calls)('call %i', (call) => survive(split, script, call, fault, seen));
  });
});

describe.runIf(needs('terraform'))('with a kept component', () => {
  it('migrate.sh survives a kill after each push', async () => {
    await surviveEachPush(await splitSmall(keeping('network')), 'migrate.sh', ['is killed after'], 5);
  });
});
