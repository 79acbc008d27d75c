import { mkdtempSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readCodeFiles } from '../../io/code-files.js';
import type { GeneratedSplit } from '../../io/split.js';
import { copyMonolith, reuseModules } from './copy.js';
import type { EnginePlan } from './read-plan.js';
import { Rehearsal, RehearsalFailure, type Stage } from './rehearsal.js';

/** Plans the monolith as the roots are planned, to tell the changes it already has from those that the split makes. */
export async function planMonolith(
  { monolithDirectory, migration }: GeneratedSplit,
  stage: Stage,
): Promise<EnginePlan> {
  const code = monolithDirectory === undefined ? [] : readCodeFiles(monolithDirectory, stage.engine.kind);
  if (monolithDirectory === undefined || code.length === 0) throw new RehearsalFailure('Its code was not found.');
  const directory = copyMonolith(monolithDirectory, code, mkdtempSync(join(stage.vault, 'monolith-')));
  reuseModules(code, directory, [monolithDirectory]);
  const { varFiles, vars = [], env } = stage.oldUnit ?? { varFiles: migration.monolith.varFiles };
  const assignments = [...vars.map((pair) => ({ pair })), ...stage.assignments];
  const rehearsal = new Rehearsal(
    { ...stage, assignments },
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
  await rehearsal.prepare(stage.state.resources, []);
  return rehearsal.plan('-refresh=false');
}
