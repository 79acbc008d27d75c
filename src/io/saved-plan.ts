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
  const { workspace } = saved.monolith;
  const monolith = await loadMonolith({
    ...options,
    workspace: options.workspace ?? (saved.environments || workspace === 'default' ? undefined : workspace),
    overrides: {
      by: saved.by,
      method: saved.method,
      wiring: saved.wiring,
      workspaces: saved.workspaces,
      open: saved.opened,
      renames: saved.renames.map((rename) => ({ ...rename, where: path })),
    },
  });
  const seen = saved.environments ?? [{ ...saved.monolith, name: undefined }];
  for (const { name, workspace, state } of monolith.environments) {
    const planned = seen.find((one) => one.name === name && one.workspace === workspace)?.state?.lineage;
    if (!planned || !state?.lineage || planned === state.lineage) continue;
    throw new StatesplitError({
      code: 'plan-of-another-state',
      where: path,
      cause: `This plan was made for the state with lineage ${planned}, and ${name ? `that of ${name}` : 'this state'} has lineage ${state.lineage}.`,
      remedy: 'Check the directory and the workspace, or run plan again.',
    });
  }
  return { monolith, placement: placementOf(monolith.estate, saved, path) };
}
