import type { ChildProcess } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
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
  const directory = mkdtempSync(prefix);
  directories.add(directory);
  watchSignals();
  try {
    return await use(directory);
  } finally {
    remove(directory);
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
  rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
  directories.delete(directory);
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
