import { posix } from 'node:path';
import { lineEndOf } from '../../base/text.js';
import { isUnder } from '../../estate/repository/mentions.js';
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

/** What is left of a pattern's parts once they have matched some directories. Nothing is left of one that covers them whole. */
function partsAfter(parts: readonly string[], [name, ...deeper]: readonly string[]): readonly string[] | undefined {
  const [part, ...rest] = parts;
  if (!part || name === undefined) return parts;
  if (part === '**')
    return (rest.length > 0 ? partsAfter(rest, [name, ...deeper]) : undefined) ?? partsAfter(parts, deeper);
  // A star at the end stands for files alone.
  const matches = parts.join() !== '*' && globMatcher(part.replaceAll('\\', ''))(name);
  return matches ? partsAfter(rest, deeper) : undefined;
}

/** How a pattern goes on inside a directory, or `undefined` when it covers nothing there. */
function patternWithin(pattern: string, directory: string): string | undefined {
  const anchored = pattern.slice(0, -1).includes('/') ? pattern.replace(/^\//, '') : `**/${pattern}`;
  return partsAfter(anchored.split('/'), directory === '.' ? [] : directory.split('/'))?.join('/');
}

/**
 * Gives each new root the owners that its files had in the monolith. The last match wins, so the new rules stand where
 * the old one stood. One for the monolith alone stays only while it covers one of the `remaining` files, which are
 * relative to the monolith.
 */
export function updateCodeowners(
  text: string,
  monolith: string,
  roots: readonly NewRoot[],
  remaining: readonly string[],
): string {
  const lines = text.split(/\r?\n/).flatMap((line) => {
    const [, indent, pattern = '', owners] = RULE.exec(line) ?? [];
    const inside = pattern ? patternWithin(pattern, monolith) : undefined;
    if (inside === undefined) return line;
    const added = roots
      .filter(
        ({ path, files }) => patternWithin(pattern, path) !== inside && files.some((file) => covers(inside, file)),
      )
      .map((root) => `${indent}/${root.path.replaceAll(' ', '\\ ')}/${inside}${owners}`);
    const servesOthers = !isUnder(pattern.replace(/^(\*\*)?\//, '').replaceAll('\\', ''), monolith);
    const stays = servesOthers || added.length === 0 || remaining.some((file) => covers(inside, file));
    return stays ? [line, ...added] : added;
  });
  return lines.join(lineEndOf(text));
}
