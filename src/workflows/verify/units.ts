// For a split of Terragrunt units, `verify` plans what Terragrunt lays out for each unit, and not the root's own folder.

import { basename, resolve } from 'node:path';
import { required } from '../../base/collections.js';
import { UNIT_FILE } from '../../estate/terragrunt-unit.js';
import { pairsAndFiles } from '../../io/given-values.js';
import { findStateOf } from '../../io/root.js';
import { diskTree } from '../../io/source-tree.js';
import type { GeneratedSplit } from '../../io/split.js';
import type { FoundState } from '../../io/state.js';
import { type StagedUnit, stageUnit } from '../../io/terragrunt/stage.js';
import { loadUnit } from '../../io/terragrunt-roots.js';
import type { RootToPlan } from '../../split/methods/method.js';
import { requireGenerated } from '../../split/roots/generated-files.js';
import { inputsOfUnit, withoutSiblings } from '../../split/wirings/terragrunt/read-unit.js';
import type { Engine } from '../../terraform/config/engine.js';
import { readHcl } from '../../terraform/config/files.js';
import type { VerifyOptions } from './model.js';
import type { UnitInputs } from './rehearsal.js';

function inputsOf({ workingDirectory, assignments, env }: StagedUnit, varFiles: readonly string[] = []): UnitInputs {
  const own = pairsAndFiles(assignments);
  return { directory: workingDirectory, varFiles: [...own.varFiles, ...varFiles], vars: own.vars, env };
}

/** The old unit and its state. `undefined` when the monolith is no unit. */
export async function openOldUnit(
  { out, migration: { monolith }, monolithDirectory = out, stateFile }: GeneratedSplit,
  engine: Engine,
  { state = stateFile, assignments, onProgress }: VerifyOptions,
): Promise<(FoundState & { readonly unit: UnitInputs }) | undefined> {
  if (monolith.unit === undefined) return undefined;
  onProgress?.(`Reading the monolith's state from ${state ?? monolith.location}…`);
  const directory = resolve(out, 'migration', monolith.unit);
  const root = await loadUnit(directory, { engine: engine.command, workspace: monolith.workspace, assignments });
  const varFiles = monolith.varFiles.map((file) => resolve(monolithDirectory, file));
  return { ...(await findStateOf(root, state)), unit: inputsOf(required(root.unit, 'the unit'), varFiles) };
}

/** The new units have no outputs yet, so their dependencies on each other are left to the rehearsal. */
export async function withUnitsStaged(
  roots: readonly RootToPlan[],
  { out, migration }: GeneratedSplit,
  engine: Engine,
): Promise<RootToPlan[]> {
  const units = new Map(
    migration.components.flatMap(({ name, unit }) => (unit ? [[name, resolve(out, 'migration', unit)]] : [])),
  );
  const components = new Map(Array.from(units, ([name, directory]) => [basename(directory), name]));
  const staged: RootToPlan[] = [];
  for (const root of roots) {
    const directory = units.get(root.name);
    if (directory === undefined) return [...roots];
    const tree = diskTree(directory);
    requireGenerated(directory, tree, UNIT_FILE, 'root-missing');
    const file = readHcl(tree, UNIT_FILE);
    const unit = await stageUnit(directory, engine, withoutSiblings(file.text, [...components.keys()]));
    staged.push({ ...root, ...inputsOf(unit), inputs: inputsOfUnit(file, (sibling) => components.get(sibling)) });
  }
  return staged;
}
