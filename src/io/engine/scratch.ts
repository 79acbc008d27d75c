import type { ChildProcess } from 'node:child_process';
import { chmodSync, copyFileSync, lstatSync, mkdtempSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { StatesplitError } from '../../base/diagnostic.js';

export const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** How long an interrupted engine gets to stop its providers. */
const GRACE_MS = 5000;

const directories = new Set<string>();
const children = new Set<ChildProcess>();
let watching = false;
let interrupted = false;

/** Lends a new 0700 directory, and removes it afterwards: also on Ctrl+C, since it may hold a state. */
export async function withScratch<T>(
  use: (directory: string) => Promise<T>,
  prefix: string = join(tmpdir(), 'statesplit-'),
): Promise<T> {
  let directory: string | undefined;
  try {
    directory = mkdtempSync(prefix);
    directories.add(directory);
    watchSignals();
    return await use(directory);
  } catch (error) {
    const { code, syscall, path = dirname(prefix) } = error as NodeJS.ErrnoException;
    if (syscall === undefined) throw error;
    throw new StatesplitError({
      code: 'temporary-files',
      where: path,
      cause: `Temporary files cannot be made under ${dirname(prefix)} (${code} on ${syscall}).`,
      remedy: 'Check that the directory exists and has room, and that you may write there and read this path.',
    });
  } finally {
    if (directory !== undefined) remove(directory);
    watchSignals();
  }
}

/** Removes these paths after `use`, which makes them. */
export async function withPaths<T>(paths: readonly string[], use: () => Promise<T>): Promise<T> {
  for (const path of paths) directories.add(path);
  watchSignals();
  try {
    return await use();
  } catch (error) {
    const { code, syscall, path = '' } = error as NodeJS.ErrnoException;
    if (syscall === undefined) throw error;
    const cause = `A temporary file cannot be made here (${code} on ${syscall}).`;
    throw new StatesplitError({
      code: 'temporary-files',
      where: path,
      cause,
      remedy: 'Check that you may write there.',
    });
  } finally {
    for (const path of paths) if (lstatSync(path, { throwIfNoEntry: false })) remove(path);
    for (const path of paths) directories.delete(path);
    watchSignals();
  }
}

/** Makes sure that the child does not outlive us. The returned function tells whether we were interrupted. */
export function whileRunning(child: ChildProcess): () => boolean {
  children.add(child);
  watchSignals();
  child.once('close', () => {
    children.delete(child);
    watchSignals();
  });
  return () => interrupted;
}

/** A symbolic link, or a copy of the file where Windows forbids one. */
export function linkTo(target: string, path: string): void {
  try {
    symlinkSync(target, path, statSync(target, { throwIfNoEntry: false })?.isDirectory() ? 'junction' : 'file');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPERM') throw error;
    copyFileSync(target, path);
  }
}

function remove(directory: string): void {
  const options = { recursive: true, force: true, maxRetries: 3 };
  try {
    rmSync(directory, options);
  } catch {
    makeWritable(directory);
    rmSync(directory, options);
  }
  directories.delete(directory);
}

/** The copy of a read-only directory is read-only too. */
function makeWritable(directory: string): void {
  chmodSync(directory, 0o700);
  for (const entry of readdirSync(directory, { withFileTypes: true })) {
    if (entry.isDirectory()) makeWritable(join(directory, entry.name));
  }
}

function removeAll(): void {
  for (const child of children) child.kill('SIGKILL');
  for (const directory of directories) remove(directory);
}

/** Signals are caught only while there is something to clean up. */
function watchSignals(): void {
  const needed = interrupted || directories.size + children.size > 0;
  if (needed === watching) return;
  watching = needed;
  const change = needed ? 'on' : 'off';
  for (const signal of SIGNALS) process[change](signal, stop);
  process[change]('exit', removeAll);
}

function stop(signal: (typeof SIGNALS)[number]): void {
  const exit = (): never => process.exit(128 + constants.signals[signal]);
  if (interrupted) exit();
  interrupted = true;
  const ended = [...children].map((child) => new Promise((resolve) => child.once('exit', resolve).kill('SIGINT')));
  setTimeout(exit, GRACE_MS);
  void Promise.all(ended).then(exit);
}
