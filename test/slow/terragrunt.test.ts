import { describe, expect, it } from 'vitest';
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
import { judgeUnits } from '../terragrunt/support.js';

// `clashes` and `paths` store absolute paths, which the cache changes. The report warns of that.
const PLAIN = [
  'expressions',
  'files',
  'locals-and-data',
  'meta-blocks',
  'mixed-locals',
  'modules',
  'references',
  'secrets',
  'windows',
];

describe.runIf(needs(...ENGINES, 'terragrunt')).each(ENGINES)('Terragrunt wiring on %s', (engine) => {
  const named = [...PLAIN, ...(engine === 'tofu' ? ['opentofu'] : [])];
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
