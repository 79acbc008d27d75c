import { mkdtempSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readCodeFiles } from '../../io/code-files.js';
import type { GeneratedSplit } from '../../io/split.js';
import { copyMonolith, reuseModules } from './copy.js';
import type { EnginePlan } from './read-plan.js';
import { Rehearsal, RehearsalFailure, type Setup } from './rehearsal.js';

/** Plans the monolith as the roots are planned, to tell the changes it already has from those that the split makes. */
export async function planMonolith(
  { monolithDirectory, migration }: GeneratedSplit,
  setup: Setup,
): Promise<EnginePlan> {
  const code = monolithDirectory === undefined ? [] : readCodeFiles(monolithDirectory, setup.engine.kind);
  if (monolithDirectory === undefined || code.length === 0) throw new RehearsalFailure('Its code was not found.');
  const directory = copyMonolith(monolithDirectory, code, mkdtempSync(join(setup.scratch, 'monolith-')));
  reuseModules(code, directory, [monolithDirectory]);
  const { varFiles, vars = [], env } = setup.oldUnit ?? { varFiles: migration.monolith.varFiles };
  const assignments = [...vars.map((pair) => ({ pair })), ...setup.assignments];
  const rehearsal = new Rehearsal(
    { ...setup, assignments },
    {
      // Its state must lie apart from that of the retired monolith, which the import method plans too.
      name: 'the baseline',
      directory,
      code,
      env,
      workspace: migration.monolith.workspace,
      varFiles: varFiles.map((file) => resolve(monolithDirectory, file)),
    },
  );
  await rehearsal.prepare(setup.state.resources, []);
  return rehearsal.plan('-refresh=false');
}
