import { StatesplitError } from '../base/diagnostic.js';
import type { Monolith } from '../estate/monolith.js';
import type { Placement } from '../placement/model.js';
import { placementOf } from '../placement/restore.js';
import { parsePlan } from '../split/plan/parse.js';
import { type LoadOptions, loadMonolith } from './monolith.js';
import { diskTree } from './source-tree.js';

/** Loads a monolith as a stored plan saw it, and places its units as that plan did. Flags still win. */
export async function loadWithPlan(
  path: string,
  options: LoadOptions,
): Promise<{ monolith: Monolith; placement: Placement }> {
  const saved = parsePlan(diskTree('.').read(path), path);
  const monolith = await loadMonolith({
    ...options,
    workspace: options.workspace ?? (saved.monolith.workspace === 'default' ? undefined : saved.monolith.workspace),
    overrides: {
      by: saved.by,
      method: saved.method,
      wiring: saved.wiring,
      workspaces: saved.workspaces,
      open: saved.opened,
      renames: saved.renames.map((rename) => ({ ...rename, where: path })),
    },
  });
  const [planned, found] = [saved.monolith.state?.lineage, monolith.state?.lineage];
  if (planned && found && planned !== found && monolith.workspace === saved.monolith.workspace) {
    throw new StatesplitError({
      code: 'plan-of-another-state',
      where: path,
      cause: `This plan was made for the state with lineage ${planned}, and this state has lineage ${found}.`,
      remedy: 'Check the directory and the workspace, or run plan again.',
    });
  }
  return { monolith, placement: placementOf(monolith.estate, saved, path) };
}
