// A split that the first release generated, and whose migrate.sh stopped in step 4. The sample is never regenerated.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  exits,
  expectRolledBack,
  instanceContents,
  migrate,
  needs,
  parseState,
  REPO,
  readFiles,
  rollback,
  runCli,
  type Split,
  tempDir,
} from '../../support/index.js';
import { expectMigrated } from './faults.js';

function halfMigrated(): Split {
  const work = tempDir();
  fs.cpSync(path.join(REPO, 'test/fixtures/formats/1/half-migrated'), work, { recursive: true });
  const files = readFiles(work);
  const [directory, out] = [path.join(work, 'monolith'), path.join(work, 'split')];
  const monolith = { engine: 'terraform', work, directory, code: {}, state: parseState(files['before.tfstate']) };
  const roots = ['network', 'compute'].map((name) => path.join(out, name));
  return { monolith, out, roots, plan: JSON.parse(files['split/migration/plan.json']), written: {}, printed: [] };
}

describe.runIf(needs('terraform'))('a half-migrated split of the first release', () => {
  it("is read by today's verify, carve and check, and resumes", async () => {
    const split = halfMigrated();
    const cli = (...args: string[]) => runCli(args, { cwd: split.monolith.work });
    expect((await exits(1, cli('verify', 'split'))).stderr).toContain('its migration is under way');
    await exits(0, cli('carve', 'split', '--state', 'before.tfstate', '--out', 'carved'));
    const carved = Object.values(readFiles(path.join(split.monolith.work, 'carved'))).map(parseState);
    expect(instanceContents(...carved)).toEqual(instanceContents(split.monolith.state));
    expect((await exits(0, cli('check', 'split'))).stdout).toContain('compute: terraform.tfstate');
    await migrate(split);
    await expectMigrated(split);
  });

  it('rolls back, and then verifies', async () => {
    const split = halfMigrated();
    await rollback(split);
    await expectRolledBack(split);
    await exits(0, runCli(['verify', split.out]));
  });
});
