import { spawnSync } from 'node:child_process';

/** For commands whose output no setting changes. Nothing comes back when git is missing or fails. */
export function git(directory: string, args: readonly string[], input: string = ''): Buffer | undefined {
  // A partial clone would otherwise download every old file.
  const env = { ...process.env, GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' };
  const { status, stdout } = spawnSync('git', args, { cwd: directory, env, input, maxBuffer: Infinity });
  return status === 0 ? stdout : undefined;
}
