import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { type Files, tempDir, writeFiles } from './files.js';

const IDENTITY = ['-c', 'user.name=Test Author', '-c', 'user.email=author@example.invalid'];

/** Runs git without the settings of whoever runs the tests. */
export function git(directory: string, ...args: string[]): string {
  const env = { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', [...IDENTITY, ...args], { cwd: directory, env, encoding: 'utf8', stdio: 'pipe' });
}

/** A new repository, whose first commit holds these files. */
export function repositoryOf(files: Files) {
  const directory = tempDir();
  git(directory, 'init', '--initial-branch=main');
  const commit = (changed: Files = {}): void => {
    writeFiles(directory, changed);
    git(directory, 'add', '--all');
    git(directory, 'commit', '--message=A private message');
  };
  /** Commits one replacement in each of the files. */
  const edit = (...edits: [file: string, from: string, to: string][]): void => {
    for (const [file, from, to] of edits) {
      const text = fs.readFileSync(path.join(directory, file), 'utf8');
      if (!text.includes(from)) throw new Error(`${file} does not hold ${from}`);
      writeFiles(directory, { [file]: text.replace(from, to) });
    }
    commit();
  };
  commit(files);
  return { directory, commit, edit };
}
