import { describe, expect, it } from 'vitest';
import { exits, expectFaithfulCode, expectRolledBack, migrate, needs, rollback, verify } from '../../support/index.js';
import { expectMigrated } from './faults.js';
import { keeping, monolithOf, rootOf, splitSmall } from './scenario.js';

describe.runIf(needs('terraform', 'tofu'))('a kept component', () => {
  it("shares the monolith's state, which only one of them can ever apply", async () => {
    const split = await splitSmall(keeping('compute'), { engine: 'tofu' });
    await expectFaithfulCode(split);
    await verify(split);
    const kept = rootOf(split, 'compute');
    await migrate(split);
    await expectMigrated(split);
    expect((await kept.pull()).lineage).toBe(split.monolith.state.lineage);
    await kept.apply();
    expect((await exits(1, monolithOf(split).attempt('plan', '-no-color'))).all).toContain('this_state_was_split');

    await rollback(split);
    await expectRolledBack(split);
    expect((await monolithOf(split).pull()).outputs).toEqual(split.monolith.state.outputs);
    await exits(1, kept.attempt('plan'));
  });

  it('loses the outputs that leave, also when it gains none', async () => {
    const split = await splitSmall(keeping('network'));
    await migrate(split);
    await expectMigrated(split);
    expect(Object.keys((await rootOf(split, 'network').pull()).outputs)).not.toContain('web');
  });
});
