import { lstatSync, readlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { unique } from '../base/collections.js';
import type { Notice } from '../base/notice.js';

/** A file that is shared through a symbolic link becomes a plain one in the new roots. `directory` is absolute. */
export function linkNotices(directory: string, paths: readonly string[]): Notice[] {
  return unique(paths)
    .filter((path) => lstatSync(resolve(directory, path), { throwIfNoEntry: false })?.isSymbolicLink())
    .map((path) => ({
      kind: 'path',
      level: 'warning',
      where: path,
      message: `${path} is a link to ${readlinkSync(resolve(directory, path))}. The new roots get copies, which will not follow it.`,
      remedy: 'Where a copy is whole, replace it by a link.',
    }));
}
