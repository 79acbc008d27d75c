import { describe, it } from 'vitest';
import { migrate, needs } from '../../support/index.js';
import { surviveEachPush } from './faults.js';
import { splitSmall } from './scenario.js';

describe.runIf(needs('terraform', 'tofu'))('a fault at each push', () => {
  it('of migrate.sh loses nothing, and either script goes on from there', async () => {
    await surviveEachPush(await splitSmall(), 'migrate.sh', ['is killed after'], 7);
  });

  it('of rollback.sh loses nothing, and the split can be migrated again', async () => {
    const split = await splitSmall({}, { engine: 'tofu' });
    await migrate(split);
    await surviveEachPush(split, 'rollback.sh', ['fails before'], 4);
  });
});
