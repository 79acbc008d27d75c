import { posix } from 'node:path';
import { compareText } from '../base/collections.js';
import { StatesplitError, throwIfAny } from '../base/diagnostic.js';
import type { OutputFile } from '../base/output-file.js';
import { renderTemplate } from '../base/templates.js';
import type { Monolith } from '../estate/monolith.js';
import type { Placement } from '../placement/model.js';
import { place } from '../placement/place.js';
import { renderReport } from '../report/render.js';
import { renderImports } from '../split/methods/import/render.js';
import { renderNestedMigration } from '../split/methods/moved/runbook.js';
import { renderMigration } from '../split/migration/render.js';
import type { SplitPlan } from '../split/plan/model.js';
import { inputSupport, withRunbookSection } from '../split/wirings/terragrunt/scripts.js';
import { migrationOf, monolithValues } from './describe-migration.js';
import { type Split, splitAt } from './plan.js';

export interface Generated {
  readonly plan: SplitPlan;
  /** Sorted by path. */
  readonly files: readonly OutputFile[];
}

function refuseUncarvable({ state }: Monolith): void {
  if (!state || state.form === 'v4') return;
  throw new StatesplitError({
    code: 'state-not-v4',
    where: '--state',
    cause: `${state.form === 'v3' ? 'A version 3 state' : 'The output of `show -json`'} is enough for plan, but cannot be migrated.`,
    remedy: 'Give the output of `terraform state pull` instead, or write only the code with --no-state.',
  });
}

function filesOfMethod(monolith: Monolith, split: Split, out: string): OutputFile[] {
  const { roots, nested, imports } = split.built;
  const migration = migrationOf(monolith, split, out);
  if (nested) return [...nested, ...renderNestedMigration(migration)];
  const scripts = imports ? renderImports(migration, imports) : renderMigration(migration);
  const isTerragrunt = migration.wiring === 'terragrunt';
  return [
    ...roots.flatMap(({ name, files }) => files.map((file) => ({ ...file, path: posix.join(name, file.path) }))),
    ...(isTerragrunt ? scripts.map(withRunbookSection) : scripts),
    ...(isTerragrunt && !imports ? inputSupport(roots) : []),
    { path: '.gitignore', text: renderTemplate('split/roots/out-gitignore', {}) },
  ];
}

/** Every file of a split, in memory. `out` is absolute, with symbolic links resolved. */
export async function generateSplit(monolith: Monolith, out: string, placement?: Placement): Promise<Generated> {
  refuseUncarvable(monolith);
  const split = await splitAt(monolith, placement ?? (await place(monolith.estate, monolith.rules)), out);
  const { plan, built } = split;
  throwIfAny(built.problems);
  const files: OutputFile[] = [
    ...filesOfMethod(monolith, split, out),
    ...monolithValues(monolith),
    { path: 'migration/plan.json', text: await renderReport(plan, 'json') },
    { path: 'migration/report.md', text: await renderReport(plan, 'markdown', { verbose: true }) },
  ];
  // Several roots may need the same file beside them.
  const distinct = new Map(files.map((file) => [file.path, file]));
  return { plan, files: [...distinct.values()].sort((a, b) => compareText(a.path, b.path)) };
}
