// A downloaded module whose code the team takes over is seen at the path that it will have in the new roots.

import { posix } from 'node:path';
import { compareText, unique } from '../../base/collections.js';
import type { SourceTree } from './model.js';

const LICENCE = /^(un)?licen[cs]e|^(copying|notice|copyright)\b/i;

/** The adopted package that a path lies in. */
export function adoptedAround({ adopted }: SourceTree, path: string): string | undefined {
  return [...(adopted?.keys() ?? [])].find((directory) => `${path}/`.startsWith(`${directory}/`));
}

/** Where a file really is today. */
export function onDisk(tree: SourceTree, path: string): string {
  const directory = adoptedAround(tree, path);
  return directory === undefined ? path : tree.adopted?.get(directory) + path.slice(directory.length);
}

/** The tree with the package that lies in `downloaded` also at `directory`, which must not exist. */
export function withAdopted(tree: SourceTree, directory: string, downloaded: string): SourceTree {
  const seen: SourceTree = {
    ...tree,
    adopted: new Map([...(tree.adopted ?? []), [directory, downloaded]]),
    kind: (path) => (directory.startsWith(`${path}/`) ? 'directory' : tree.kind(onDisk(seen, path))),
    read: (path) => tree.read(onDisk(seen, path)),
    list(path: string): readonly string[] {
      const [next = '..'] = posix.relative(`/${path}`, `/${directory}`).split('/');
      const names = tree.list(onDisk(seen, path));
      return next === '..' || next === '' || path.startsWith('..') ? names : unique([...names, next]).sort(compareText);
    },
  };
  return seen;
}

export function licencesIn(tree: SourceTree, directory: string): string[] {
  const names = tree.list(directory).filter((name) => LICENCE.test(name) && !/\.(tf|tofu)(\.json)?$/.test(name));
  return names.map((name) => posix.join(directory, name));
}

/** The licence files that cover a file of an adopted package: those beside it, and above it in the package. */
export function licencesOf(tree: SourceTree, file: string): string[] {
  const directory = posix.dirname(file);
  if (adoptedAround(tree, directory) === undefined) return [];
  return [...licencesOf(tree, directory), ...licencesIn(tree, directory)];
}
