import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { required } from '../base/collections.js';
import { StatesplitError, throwIfAny } from '../base/diagnostic.js';
import { carveState, requireMonolithState } from '../split/migration/carve.js';
import { readState } from '../terraform/state/read.js';
import { countInstances } from '../terraform/state/values.js';
import { writeState } from '../terraform/state/write.js';
import { withScratch } from './engine/scratch.js';
import { loadSplit, splitsOf } from './split.js';
import { readStateBytes, stateName } from './state.js';

export interface CarvedFile {
  readonly path: string;
  readonly instances: number;
}

/** Writes `<directory>/<component>.tfstate` for every component of the split in `out`, or nothing at all. */
export async function carveFiles(
  out: string,
  stateFlag: string,
  directory: string,
  env?: string,
): Promise<CarvedFile[]> {
  const { migration } = required(splitsOf(loadSplit(out), { env, state: stateFlag })[0], 'a split');
  const name = stateName(stateFlag);
  const state = readState(await readStateBytes(stateFlag), name);
  requireMonolithState(state, migration, name);
  const { parts, mismatches } = carveState(state, migration, name);
  const files = migration.components.map((component) => ({
    path: join(directory, `${component.name}.tfstate`),
    resources: parts.get(component.name) ?? [],
    // What a new file has after one `state mv` for each move.
    header: { lineage: randomUUID(), serial: Math.max(1, component.moves.length), engineVersion: state.engineVersion },
  }));
  const taken = files.filter(({ path }) => existsSync(path));
  const remedy = 'A state is never overwritten. Delete the file, or choose another --out.';
  throwIfAny([
    ...mismatches,
    ...taken.map(({ path }) => ({ code: 'file-exists', where: path, cause: 'This file exists.', remedy })),
  ]);

  const placed: string[] = [];
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    await withScratch(
      async (staging) => {
        files.forEach(({ header, resources }, index) => {
          writeFileSync(join(staging, String(index)), writeState(state, header, resources), {
            mode: 0o600,
            flush: true,
          });
        });
        files.forEach(({ path }, index) => {
          renameSync(join(staging, String(index)), path);
          placed.push(path);
        });
      },
      join(directory, '.carving-'),
    );
  } catch (error) {
    for (const path of placed) rmSync(path, { force: true });
    const { code } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    const cause = `The states cannot be written here (${code}). None was kept.`;
    throw new StatesplitError({
      code: 'unwritable',
      where: directory,
      cause,
      remedy: 'Name a directory with room that you may write to.',
    });
  }
  return files.map(({ path, resources }) => ({ path, instances: countInstances(resources) }));
}
