// The files of a git repository. Paths start at its top.

import { lstatSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../base/collections.js';
import type { Line } from '../estate/repository/mentions.js';
import { git } from './git.js';

function records(top: string, args: readonly string[]): string[] {
  return git(top, args)?.toString().split('\0').filter(Boolean) ?? [];
}

/** The files that are committed, or would be. */
export function listFiles(top: string): string[] {
  const listed = unique(records(top, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']));
  return listed.filter((path) => lstatSync(join(top, path), { throwIfNoEntry: false }));
}

/** The lines of those files that hold any of some texts. States are large, and nobody edits them, so they are left out. */
export function linesWith(top: string, texts: readonly string[]): Line[] {
  // With several patterns, git searches the rest of a file again at every match.
  const pattern = texts.map((text) => text.replace(/[\\.*+?^$|()[\]{}]/g, '\\$&')).join('|');
  const args = [
    'grep',
    '--no-color',
    '--no-column',
    '--untracked',
    '-z',
    '-n',
    '-I',
    '-E',
    '-e',
    pattern,
    '--',
    ':!*.tfstate',
    ':!*.tfstate.*',
  ];
  return Array.from(
    (git(top, args)?.toString() ?? '').matchAll(/([^\0]+)\0(\d+)\0([^\n]*)\n/g),
    ([, file = '', line, text = '']) => ({
      file,
      line: Number(line),
      text,
    }),
  );
}

/** Asks git whether it ignores an absolute path, which need not exist. `undefined` outside a repository. */
export function ignoredByGit(directory: string): ((path: string) => boolean) | undefined {
  if (!git(directory, ['rev-parse', '--show-toplevel'])) return undefined;
  return (path) => git(directory, ['check-ignore', '--quiet', '--', path]) !== undefined;
}

export function linkTarget(top: string, path: string): string | undefined {
  return lstatSync(join(top, path)).isSymbolicLink() ? readlinkSync(join(top, path)) : undefined;
}

/** Those of some files whose present content is in the last commit. It is hashed, since `git status` can be told to look away. */
export function committedAmong(top: string, paths: readonly string[]): Set<string> {
  const blobs = new Map(
    records(top, ['ls-tree', '-r', '-z', 'HEAD']).map((entry) => [
      entry.slice(entry.indexOf('\t') + 1),
      entry.split(/\s/)[2],
    ]),
  );
  const tracked = paths.filter((path) => blobs.has(path) && !/^"|\n/.test(path));
  const plain = tracked.filter((path) => linkTarget(top, path) === undefined);
  const hashes = git(top, ['hash-object', '--stdin-paths'], plain.join('\n'))?.toString().split('\n') ?? [];
  const hashOf = new Map(plain.map((path, index) => [path, hashes[index]]));
  const ofLink = (path: string): string | undefined =>
    git(top, ['hash-object', '--stdin'], linkTarget(top, path))?.toString().trim();
  return new Set(tracked.filter((path) => (hashOf.has(path) ? hashOf.get(path) : ofLink(path)) === blobs.get(path)));
}

export function lastCommit(top: string): string | undefined {
  return git(top, ['rev-parse', '--short=12', 'HEAD'])?.toString().trim();
}

/** The branch that pull requests go into. */
export function defaultBranch(top: string): string {
  const remote = git(top, ['symbolic-ref', '--short', 'refs/remotes/origin/HEAD'])?.toString().trim();
  const has = (name: string): boolean => git(top, ['show-ref', '--verify', `refs/heads/${name}`]) !== undefined;
  return remote?.replace(/^origin\//, '') ?? (has('master') && !has('main') ? 'master' : 'main');
}
