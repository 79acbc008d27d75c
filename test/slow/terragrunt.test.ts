import fs from 'node:fs';
import { describe, it } from 'vitest';
import { judgeUnits } from '../split/wirings/terragrunt/support.js';
import { casePath, ENGINES, expectRetired, expectRolledBack, needs, rollback } from '../support/index.js';

const cases = fs.readdirSync(casePath('.'));

describe.runIf(needs(...ENGINES, 'terragrunt')).each(ENGINES)('Terragrunt wiring on %s', (engine) => {
  const named = cases.filter((name) => name !== 'opentofu' || engine === 'tofu');
  it.each(named)('migrates %s, plans no changes, and rolls back', async (name) => {
    const split = await judgeUnits(casePath(name), { engine });
    await expectRetired(split);
    await rollback(split);
    await expectRolledBack(split);
  });
});
