import { join } from 'node:path';
import { StatesplitError } from '../../base/diagnostic.js';
import { deferredFile, type OutputFile } from '../../base/output-file.js';
import { withLineEnds } from '../../base/text.js';
import type { SourceTree } from '../../terraform/config/model.js';
import { Names } from '../layout/names.js';

function splitName(path: string): { stem: string; extension: string } {
  const [, stem = path, extension = ''] = /^(.[^.]*)(.*)$/.exec(path) ?? [];
  return { stem, extension };
}

/** Gives our own files names that no file of the user's has, and the line ends of the user's code. */
export function besideUsersFiles(
  generated: readonly OutputFile[],
  users: readonly OutputFile[],
  lineEnd: string,
): OutputFile[] {
  const taken = new Set(users.map(({ path }) => splitName(path).stem.toLowerCase()));
  const stems = new Names(taken);
  return generated.map((file) => {
    const { stem, extension } = splitName(file.path);
    const path = taken.has(stem) ? stems.claim(stem) + extension : file.path;
    return 'text' in file
      ? deferredFile({ path, mode: file.mode, origin: file.origin }, () => withLineEnds(file.text, lineEnd))
      : { ...file, path };
  });
}

/** Refuses a split that lacks one of the files that `generate` wrote. `tree` is that of `out`. */
export function requireGenerated(out: string, tree: SourceTree, path: string, code: string): void {
  if (tree.kind(path) === 'file') return;
  const remedy = 'Restore it, or run `statesplit generate` again.';
  throw new StatesplitError({ code, where: join(out, path), cause: 'This file of the split is missing.', remedy });
}
