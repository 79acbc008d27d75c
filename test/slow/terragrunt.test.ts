import fs from 'node:fs';
import { describe, it } from 'vitest';
import { casePath, ENGINES, expectRetired, expectRolledBack, needs, rollback } from '../support/index.js';
import { judgeUnits } from '../terragrunt/support.js';

const cases = fs.readdirSync(casePath('.')).filter((name) => name !== 'wrapper');

describe.runIf(needs(...ENGINES, 'terragrunt')).each(ENGINES)('Terragrunt wiring on %s', (engine) => {
  it.each(cases)('migrates %s, plans no changes, and rolls back', async (name) => {
    const split = await judgeUnits(casePath(name), { engine });
    await expectRetired(split);
    await rollback(split);
    await expectRolledBack(split);
  });
});
