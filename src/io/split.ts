import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { StatesplitError } from '../base/diagnostic.js';
import { decodeText } from '../base/text.js';
import type { Migration } from '../split/migration/model.js';
import { parseMigration } from '../split/migration/parse.js';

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
