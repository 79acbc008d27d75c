// Every fault and every lie at every engine call of both scripts. `test/split/migration` runs the points around each push.
import { beforeAll, describe, expect, it } from 'vitest';
import {
  callsOf,
  FAULTS,
  type Fault,
  LIES,
  type Lie,
  survive,
  surviveEachPush,
  surviveLie,
} from '../split/migration/faults.js';
import { keeping, splitSmall, splitWithAccount } from '../split/migration/scenario.js';
import { migrate, needs, type Split } from '../support/index.js';

const each = (roots: string[], ...commands: string[]) =>
  roots.flatMap((root) => commands.map((command) => `${root} ${command}`));
const push = (...roots: string[]) => each(roots, 'state push', 'state pull');
const ROOTS = ['network', 'compute'];
const OPENING = ['empty version', ...each(['monolith', ...ROOTS], 'init')];

// docs/migration.md gives their numbers.
const CALLS = {
  'migrate.sh': [
    ...[...OPENING, ...each([...ROOTS, 'monolith'], 'state pull'), 'monolith plan'],
    ...Array(3).fill('empty state mv'),
    ...each(['copy of network', 'copy of compute'], 'init', 'apply', 'plan'),
    ...push('monolith', ...ROOTS, 'monolith'),
    ...[...push('network'), 'network plan', 'copy of compute apply', ...push('compute'), 'compute plan'],
    ...[...each(ROOTS, 'state pull'), ...push('monolith')],
  ],
  'rollback.sh': [
    ...[...OPENING, ...each(['monolith', ...ROOTS], 'state pull')],
    ...[...push('monolith', ...ROOTS, 'monolith'), 'monolith plan'],
  ],
};

describe.runIf(needs('terraform')).each(['migrate.sh', 'rollback.sh'] as const)('%s', (script) => {
  let split: Split & { account: string };
  const seen = new Set<string>();
  beforeAll(async () => {
    split = await splitWithAccount();
    if (script === 'rollback.sh') await migrate(split);
    expect(await callsOf(split, script)).toEqual(CALLS[script]);
  });

  const calls = CALLS[script].map((call, index) => [index + 1, call] as const);
  describe.each(Object.keys(FAULTS) as Fault[])('when the engine %s', (fault) => {
    it.each(calls)('call %i, %s', (call) => survive(split, script, call, fault, seen));
  });
  describe.each(Object.keys(LIES) as Lie[])('when a lying engine %s', (lie) => {
    it.each(calls)('at call %i, %s', (call) => surviveLie(split, script, call, lie, seen));
  });
});

describe.runIf(needs('terraform'))('with a kept component', () => {
  it('migrate.sh survives a kill after each push', async () => {
    await surviveEachPush(await splitSmall(keeping('network')), 'migrate.sh', ['is killed after'], 6);
  });
});
