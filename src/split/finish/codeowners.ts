import { posix } from 'node:path';
import { lineEndOf } from '../../base/text.js';
import { globMatcher } from '../../terraform/catalog/glob.js';
import type { NewRoot } from './model.js';

export const CODEOWNERS_FILES: readonly string[] = ['.', '.github', '.gitlab', 'docs'].map((at) =>
  posix.join(at, 'CODEOWNERS'),
);

/** A pattern may hold escaped blanks. The owners and any comment follow it. */
const RULE = /^(\s*)((?:\\.|[^\s#[^])(?:\\.|\S)*)(.*)$/s;

/** Whether a pattern, as it goes on after a directory, covers a file in that directory. */
function covers(pattern: string, file: string): boolean {
  const glob = pattern.replaceAll('\\', '').replaceAll('**/', '*').replace(/\/$/, '');
  return glob === '' || globMatcher(glob)(file) || globMatcher(`${glob}/*`)(file);
}

/**
 * Gives each new root the owners that its files had in the monolith. The last match wins, so the new rules stand where
 * the old one stood. That one stays only while it covers one of the `remaining` files, which are relative to the monolith.
 */
export function updateCodeowners(
  text: string,
  monolith: string,
  roots: readonly NewRoot[],
  remaining: readonly string[],
): string {
  const lines = text.split(/\r?\n/).flatMap((line) => {
    const [, indent, pattern = '', owners] = RULE.exec(line) ?? [];
    const path = pattern.replace(/^(\*\*)?\//, '');
    const prefix = monolith === '.' ? '' : `${monolith.replaceAll(' ', '\\ ')}/`;
    // At the top of the repository, a pattern with no slash covers the new roots already.
    if (!pattern || !`${path}/`.startsWith(prefix) || (prefix === '' && !pattern.slice(0, -1).includes('/')))
      return line;
    const inside = path.slice(prefix.length);
    const added = roots
      .filter(({ files }) => files.some((file) => covers(inside, file)))
      .map((root) => `${indent}/${root.path.replaceAll(' ', '\\ ')}/${inside}${owners}`);
    return added.length === 0 || remaining.some((file) => covers(inside, file)) ? [line, ...added] : added;
  });
  return lines.join(lineEndOf(text));
}
