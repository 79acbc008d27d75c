import { createHash } from 'node:crypto';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, posix, resolve } from 'node:path';
import { StatesplitError } from '../base/diagnostic.js';
import type { OutputFile } from '../base/output-file.js';
import { levelsUp, pathBetween } from '../base/paths.js';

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

function checksumOf(path: string): string {
  return createHash('sha256').update(readFileSync(path)).digest('hex');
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
      : checksum !== undefined && checksum === checksumOf(join(out, path));
  };
  // A run that was refused leaves only its log.
  const foreign = files.find((path) => !path.startsWith('migration/work/') && !isOurs(path));
  if (foreign === undefined) return;
  const cause = written
    ? `${foreign} was added or changed since this split was generated, and would be lost.`
    : 'This directory is not empty, and holds no earlier split.';
  refuse('out-not-empty', where, cause, 'Name another directory, or move this one away.');
}

function writeAll(stage: string, files: readonly OutputFile[], monolithDirectory: string): void {
  const checksums: Record<string, string | null> = {};
  for (const file of files) {
    const path = join(stage, file.path);
    mkdirSync(dirname(path), { recursive: true });
    if ('copyOf' in file) copyFileSync(resolve(monolithDirectory, file.copyOf), path);
    else writeFileSync(path, file.text, { mode: file.mode ?? 0o644 });
    // A checksum of a short secret would give it away. Such a file is judged by its time instead.
    checksums[file.path] = statSync(path).mode & 0o044 ? checksumOf(path) : null;
  }
  writeFileSync(join(stage, CHECKSUMS), `${JSON.stringify(checksums, null, 2)}\n`);
}

/** Writes to a scratch directory and then swaps, so that OUT is never half-written. */
export function writeSplit(files: readonly OutputFile[], shown: string, monolithDirectory: string): void {
  checkOut(shown, monolithDirectory);
  const out = realOut(shown);
  let scratch: string | undefined;
  try {
    const earlier = existsSync(out) ? readdirSync(out) : undefined;
    mkdirSync(dirname(out), { recursive: true });
    scratch = mkdtempSync(join(earlier ? out : dirname(out), '.statesplit-'));
    const [stage, old] = [join(scratch, 'new'), join(scratch, 'old')];
    writeAll(stage, files, monolithDirectory);
    if (!earlier) renameSync(stage, out);
    else {
      // OUT itself stays, since it may be a mount or someone's current directory.
      mkdirSync(old);
      for (const name of earlier) renameSync(join(out, name), join(old, name));
      for (const name of readdirSync(stage)) renameSync(join(stage, name), join(out, name));
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    refuse(
      'cannot-write',
      `--out ${shown}`,
      `The split could not be written (${code}).`,
      'Check the free space and your permissions, then run it again.',
    );
  } finally {
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  }
}
