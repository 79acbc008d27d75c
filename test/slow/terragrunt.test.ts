import fs from 'node:fs';
import path from 'node:path';
import { describe, it } from 'vitest';
import { judgeUnits } from '../split/wirings/terragrunt/support.js';
import { casePath, ENGINES, expectRetired, expectRolledBack, needs, readFiles, rollback } from '../support/index.js';

const cases = fs.readdirSync(casePath('.'));

/** The case's monolith is its `root`, and reads what lies beside that. */
function withNeighbours(name: string): Record<string, string> {
  const files = Object.entries(readFiles(casePath(name)));
  return Object.fromEntries(files.map(([file, text]) => [path.posix.relative('root', file), text]));
}

describe.runIf(needs(...ENGINES, 'terragrunt')).each(ENGINES)('Terragrunt wiring on %s', (engine) => {
  const named = cases.filter((name) => name !== 'opentofu' || engine === 'tofu');
  it.each(named)('migrates %s, plans no changes, and rolls back', async (name) => {
    const split = await judgeUnits(name === 'paths' ? withNeighbours(name) : casePath(name), { engine });
    await expectRetired(split);
    await rollback(split);
    await expectRolledBack(split);
  });
});
