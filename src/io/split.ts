import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { StatesplitError, throwIfAny } from '../base/diagnostic.js';
import { decodeText } from '../base/text.js';
import { type EnvironmentInputs, mixedInputs } from '../estate/rules/environments.js';
import { migrationsOf } from '../split/migration/environments.js';
import type { Migration } from '../split/migration/model.js';
import { parseMigration } from '../split/migration/parse.js';
import type { Assignment } from '../terraform/config/value-files.js';
import { fromRoot } from './environments.js';

/** A directory that `generate` wrote. Paths are absolute. */
export interface GeneratedSplit {
  readonly out: string;
  readonly migration: Migration;
  readonly monolithDirectory: string | undefined;
  readonly stateFile: string | undefined;
}

export function loadSplit(out: string): GeneratedSplit {
  const path = join(out, 'migration', 'migration.json');
  if (!existsSync(path)) {
    const isInside = existsSync(join(out, '..', 'migration', 'migration.json'));
    throw new StatesplitError({
      code: 'not-a-split',
      where: out,
      cause: existsSync(out)
        ? 'This is not a generated split: it has no migration/migration.json.'
        : 'There is no such directory.',
      remedy: isInside
        ? `Name its parent, ${join(out, '..')}.`
        : 'Name the directory that `statesplit generate --out` wrote.',
    });
  }
  const migration = parseMigration(decodeText(readFileSync(path), path), path);
  const absolute = (stored: string | undefined): string | undefined => stored && resolve(out, 'migration', stored);
  const { directory, stateFile } = migration.monolith;
  return { out: resolve(out), migration, monolithDirectory: absolute(directory), stateFile: absolute(stateFile) };
}

/** The flags that could bring one environment's values or state to another. */
interface GivenFlags {
  readonly env?: string | undefined;
  readonly state?: string | false | undefined;
  readonly workspace?: string | undefined;
  readonly assignments?: readonly Assignment[] | undefined;
  readonly backendConfig?: readonly string[] | undefined;
}

/** The split once for each environment, or for the one that `--env` names. */
export function splitsOf(split: GeneratedSplit, given: GivenFlags): GeneratedSplit[] {
  const { out, migration, monolithDirectory = out } = split;
  const chosen = migrationsOf(migration, given.env);
  const inputsOf = ({ environment = '', monolith }: Migration): EnvironmentInputs => ({
    ...monolith,
    name: environment,
  });
  const fromMonolith = (item: string): string => (item.includes('=') ? item : fromRoot(monolithDirectory, item));
  if (migration.environments) {
    throwIfAny(
      mixedInputs(migrationsOf(migration).map(inputsOf), chosen.map(inputsOf), {
        workspace: given.workspace,
        varFiles: (given.assignments ?? []).flatMap((one) =>
          'file' in one ? fromRoot(monolithDirectory, one.file) : [],
        ),
        backendConfig: (given.backendConfig ?? []).map(fromMonolith),
        hasStateFile: typeof given.state === 'string',
      }),
    );
  }
  return chosen.map((one) => ({ ...split, migration: one }));
}
