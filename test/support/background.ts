import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterFile } from './cleanup.js';
import type { RunOptions } from './run.js';

const KEPT_OUTPUT = 1 << 20;
const GRACE_MS = 10_000;

/** Starts a program that keeps running, with its input open. It is stopped after the test file at the latest. */
export function startProcess(
  command: string,
  args: readonly string[],
  { env, ...options }: Omit<RunOptions, 'input'> = {},
  stopSignal: NodeJS.Signals = 'SIGTERM',
) {
  const child = spawn(command, args, { ...options, env: { ...process.env, ...env } });
  let output = '';
  let running = true;
  const keep = (text: unknown): void => {
    if (output.length < KEPT_OUTPUT) output += text;
  };
  child.stdout.on('data', keep);
  child.stderr.on('data', keep);
  child.stdin.on('error', keep);
  const exited = new Promise<void>((resolve) => {
    child.on('exit', () => resolve()).on('error', (error) => resolve(keep(error)));
  }).then(() => {
    running = false;
  });

  async function stop(): Promise<void> {
    if (!running) return;
    child.kill(stopSignal);
    const impatience = setTimeout(() => child.kill('SIGKILL'), GRACE_MS);
    await exited;
    clearTimeout(impatience);
  }

  async function waitFor(text: string): Promise<void> {
    while (running && !output.includes(text)) await sleep(25);
    if (!output.includes(text)) throw new Error(`${command} ended before it printed "${text}":\n${output}`);
  }

  afterFile(stop);
  return { child, exited, stop, waitFor };
}

/**
 * Holds a root's state lock for real, as an `apply` that waits at its prompt. The root must have a
 * change to apply, or `args` must make one (`-replace=…`). `release` answers no.
 */
export async function holdLock(engine: string, cwd: string, ...args: string[]) {
  const apply = startProcess(engine, ['apply', '-no-color', ...args], { cwd }, 'SIGINT');
  await apply.waitFor('Enter a value:');
  async function release(): Promise<void> {
    apply.child.stdin.end('no\n');
    await apply.exited;
  }
  return { release, process: apply.child };
}
