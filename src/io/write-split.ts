import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, posix, resolve } from 'node:path';
import { checksumOf } from '../base/change-set.js';
import { StatesplitError } from '../base/diagnostic.js';
import type { OutputFile } from '../base/output-file.js';
import { levelsUp, pathBetween } from '../base/paths.js';
import { applyChanges } from './apply-changes.js';

/** What was written, so that a later run can tell its own files from an operator's work. */
const CHECKSUMS = 'migration/checksums.json';

function refuse(code: string, where: string, cause: string, remedy: string): never {
  throw new StatesplitError({ code, where, cause, remedy });
}

/** The absolute place of a directory that may not exist yet. */
export function realOut(out: string): string {
  const path = resolve(out);
  return existsSync(path) ? realpathSync(path) : join(realOut(dirname(path)), basename(path));
}

/** Leaves out what `init` and `verify` leave behind, which can be made again. */
function filesUnder(out: string, directory: string = '.'): string[] {
  return readdirSync(join(out, directory), { withFileTypes: true }).flatMap((entry) => {
    if (
      /^(\.terraform|\.terragrunt-cache|\.terraform\.lock\.hcl|\.DS_Store|\.(verify|statesplit)-.*)$/.test(entry.name)
    )
      return [];
    const path = posix.join(directory, entry.name);
    return entry.isDirectory() ? filesUnder(out, path) : [path];
  });
}

function readChecksums(out: string): Map<string, unknown> | undefined {
  try {
    return new Map(Object.entries(JSON.parse(readFileSync(join(out, CHECKSUMS), 'utf8'))));
  } catch {
    return undefined;
  }
}

/** OUT may be new, empty, or an earlier split that nobody has changed or migrated. */
export function checkOut(shown: string, monolithDirectory: string): void {
  const out = realOut(shown);
  const where = `--out ${shown}`;
  if (levelsUp(pathBetween(out, monolithDirectory)) === 0) {
    refuse(
      'out-holds-monolith',
      where,
      'This directory holds the monolith, which statesplit never changes.',
      'Name a new directory.',
    );
  }
  if (!existsSync(out)) return;
  if (!statSync(out).isDirectory()) refuse('out-not-directory', where, 'This is a file.', 'Name a new directory.');
  const files = filesUnder(out).filter((path) => path !== CHECKSUMS);
  const precious = files.find((path) => /^migration\/work\/.+\//.test(path) || /\.tfstate($|\.)/.test(path));
  if (precious) {
    refuse(
      'out-holds-migration',
      where,
      `This directory holds a migration's backups or states (${precious}), and is never overwritten.`,
      'Name another directory.',
    );
  }
  const written = readChecksums(out);
  const changedAt = (path: string): number => statSync(join(out, path)).mtimeMs;
  const isOurs = (path: string): boolean => {
    const checksum = written?.get(path);
    return checksum === null
      ? changedAt(path) <= changedAt(CHECKSUMS)
      : checksum !== undefined && checksum === checksumOf(readFileSync(join(out, path)));
  };
  // A run that was refused leaves only its log.
  const foreign = files.find((path) => !path.startsWith('migration/work/') && !isOurs(path));
  if (foreign === undefined) return;
  const cause = written
    ? `${foreign} was added or changed since this split was generated, and would be lost.`
    : 'This directory is not empty, and holds no earlier split.';
  refuse('out-not-empty', where, cause, 'Name another directory, or move this one away.');
}

function checksumsFile(files: readonly OutputFile[], monolithDirectory: string): OutputFile {
  const entries = files.map((file) => {
    const source = (path: string): string => resolve(monolithDirectory, path);
    const mode = 'copyOf' in file ? statSync(source(file.copyOf)).mode : (file.mode ?? 0o644);
    // A checksum of a short secret would give it away. Such a file is judged by its time instead.
    if (!(mode & 0o044)) return [file.path, null];
    return [file.path, checksumOf('copyOf' in file ? readFileSync(source(file.copyOf)) : file.text)];
  });
  return { path: CHECKSUMS, text: `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n` };
}

/** Replaces whatever earlier split OUT holds, whole or not at all. */
export function writeSplit(files: readonly OutputFile[], shown: string, monolithDirectory: string): void {
  checkOut(shown, monolithDirectory);
  const out = realOut(shown);
  try {
    const earlier = existsSync(out) ? filesUnder(out) : [];
    applyChanges({
      directory: out,
      copiesFrom: monolithDirectory,
      writes: [...files, checksumsFile(files, monolithDirectory)],
      deletes: existsSync(out) ? readdirSync(out) : [],
      expected: new Map(earlier.map((path) => [path, checksumOf(readFileSync(join(out, path)))])),
    });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    refuse(
      'cannot-write',
      `--out ${shown}`,
      `The split could not be written (${code}).`,
      'Check the free space and your permissions, then run it again.',
    );
  }
}
