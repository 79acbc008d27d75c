import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  applyMonolith,
  engineIn,
  exits,
  expectFaithfulCode,
  expectRolledBack,
  generate,
  migrate,
  needs,
  rollback,
  verify,
} from '../../support/index.js';
import { expectMigrated } from './faults.js';
import { edit, keeping, monolithOf, refuses, rootOf, SMALL, splitSmall } from './scenario.js';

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
    expect((await exits(1, kept.attempt('destroy', '-auto-approve', '-no-color'))).all).toContain('prevent_destroy');
    expect((await exits(1, monolithOf(split).attempt('plan', '-no-color'))).all).toContain('this_state_was_split');

    await rollback(split);
    await expectRolledBack(split);
    expect((await monolithOf(split).pull()).outputs).toEqual(split.monolith.state.outputs);
    await exits(1, kept.attempt('plan'));
  });

  it('plans in a new workspace, but in none that the monolith has', async () => {
    const applied = await applyMonolith({ ...SMALL, ...keeping('network') });
    const addWorkspace = async (name: string) => {
      const root = engineIn('terraform', applied.directory);
      await root.must('workspace', 'new', name);
      await root.must('workspace', 'select', 'default');
    };
    await addWorkspace('staging');
    const split = await generate(applied);
    await rootOf(split, 'network').init();
    const planIn = (name: string) => rootOf(split, 'network', { TF_WORKSPACE: name }).attempt('plan', '-no-color');
    for (const name of ['default', 'staging']) expect((await exits(1, planIn(name))).all).toContain('still belongs');
    await addWorkspace('later');
    expect(await refuses(split, 'migrate.sh', 2)).toContain('has gained the workspace later');
    await rootOf(split, 'network').must('workspace', 'new', 'preview');
    await exits(0, planIn('preview'));

    // Without the backend, the monolith's workspaces are not known, and every one is guarded.
    fs.rmSync(split.out, { recursive: true });
    await generate(applied, { flags: ['--no-state'] });
    await rootOf(split, 'network').init();
    expect((await exits(1, planIn('preview'))).all).toMatch(/If\s+this\s+workspace\s+is\s+new/);
    edit(path.join(split.out, 'network/statesplit-fence.tf'), '[], ', '["preview"], ');
    await exits(0, planIn('preview'));
  });

  it('loses the outputs that leave, also when it gains none', async () => {
    const split = await splitSmall(keeping('network'));
    await migrate(split);
    await expectMigrated(split);
    expect(Object.keys((await rootOf(split, 'network').pull()).outputs)).not.toContain('web');
  });
});
