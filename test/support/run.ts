import { spawn } from 'node:child_process';
import path from 'node:path';
import { REPO } from './files.js';

export interface RunOptions {
  cwd?: string;
  /** Laid over this process's environment; `undefined` unsets. */
  env?: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
  uid?: number;
  gid?: number;
}

export interface Result {
  command: string;
  /** Null when a signal ended it. */
  status: number | null;
  stdout: string;
  stderr: string;
  /** stdout, then stderr. */
  all: string;
}

/** Resolves whatever the exit code. */
export function run(command: string, args: readonly string[], { input, env, ...options }: RunOptions = {}) {
  return new Promise<Result>((resolve, reject) => {
    const child = spawn(command, args, { ...options, env: { ...process.env, ...env } });
    let stdout = '';
    let stderr = '';
    child.stdout.setEncoding('utf8').on('data', (text) => {
      stdout += text;
    });
    child.stderr.setEncoding('utf8').on('data', (text) => {
      stderr += text;
    });
    // A program may exit without reading its input.
    child.stdin.on('error', () => {}).end(input);
    child.on('error', reject);
    child.on('close', (status) => {
      resolve({ command: [command, ...args].join(' '), status, stdout, stderr, all: stdout + stderr });
    });
  });
}

/** Fails, with the end of the output, unless the program exits with `status`. */
export async function exits(status: number, running: Result | Promise<Result>): Promise<Result> {
  const result = await running;
  if (result.status === status) return result;
  throw new Error(`${result.command}\nexited ${result.status}, not ${status}:\n${result.all.slice(-4000)}`);
}

/** The built CLI: run `npm run build` after changing the source. */
export function runCli(args: readonly string[], options?: RunOptions): Promise<Result> {
  return run(process.execPath, [path.join(REPO, 'bin', 'run.js'), ...args], options);
}
