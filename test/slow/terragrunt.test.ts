import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { judgeUnits } from '../split/wirings/terragrunt/support.js';
import {
  applyMonolith,
  casePath,
  ENGINES,
  exits,
  expectRetired,
  expectRolledBack,
  generate,
  needs,
  rollback,
  runCli,
} from '../support/index.js';

// Any other case must pass, a new one too.
const LEFT_OUT = [
  // These store absolute paths, which the cache changes. The report warns of that.
  'clashes',
  'paths',
  // Refused by verify, as the last test shows.
  'marks',
];
const cases = fs.readdirSync(casePath('.')).filter((name) => !LEFT_OUT.includes(name));

describe.runIf(needs(...ENGINES, 'terragrunt')).each(ENGINES)('Terragrunt wiring on %s', (engine) => {
  const named = cases.filter((name) => name !== 'opentofu' || engine === 'tofu');
  it.each(named)('migrates %s, plans no changes, and rolls back', async (name) => {
    const split = await judgeUnits(casePath(name), { engine });
    await expectRetired(split);
    await rollback(split);
    await expectRolledBack(split);
  });

  it('is not verified where JSON has lost the type of a null', async () => {
    const { out } = await generate(await applyMonolith(casePath('marks'), { engine }), {
      flags: ['--wiring', 'terragrunt'],
    });
    expect((await exits(2, runCli(['verify', out]))).stdout).toContain('terraform_data.app_nulls');
  });
});
