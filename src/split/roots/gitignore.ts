import { deferredFile, type OutputFile } from '../../base/output-file.js';
import { renderTemplate } from '../../base/templates.js';
import { decode } from '../../base/text.js';
import { globMatcher } from '../../terraform/catalog/glob.js';
import type { SourceTree } from '../../terraform/config/model.js';

const MOST_LEVELS = 8;

function textAt(tree: SourceTree | undefined, path: string): string {
  return tree?.kind(path) === 'file' ? decode(tree.read(path)).text.replaceAll('\r\n', '\n').trim() : '';
}

/** Whether the monolith's repository keeps a file out of git. A pattern may match at any depth, anchored or not. */
export function isIgnored(tree: SourceTree, path: string): boolean {
  const lines: string[] = [];
  for (let level = 0; level < MOST_LEVELS; level++) {
    lines.unshift(...textAt(tree, `${'../'.repeat(level)}.gitignore`).split('\n'));
    if (tree.kind(`${'../'.repeat(level)}.git`)) break;
  }
  const matches = (line: string): boolean => {
    const pattern = line.trim().replace(/^!?(\*\*)?\/?|\/$/g, '');
    return pattern !== '' && globMatcher(`*/${pattern}/*`)(`/${path}/`);
  };
  return lines.findLast(matches)?.startsWith('!') === false;
}

/** The line of a `.gitignore` that matches this one file. */
export function ignorePattern(path: string): string {
  return `/${path.replace(/[\\*?[\] ]/g, '\\$&').replaceAll('\n', '?')}`;
}

/** A root's `.gitignore`. What the monolith kept out of git stays out, since copies of it may lie here. */
export function gitignore(tree: SourceTree | undefined, privateFiles: readonly string[]): OutputFile {
  const inherited = textAt(tree, '.gitignore');
  const literal = privateFiles.filter((path) => !path.startsWith('../')).map(ignorePattern);
  return deferredFile({ path: '.gitignore' }, () =>
    renderTemplate('split/roots/gitignore', { inherited, private: literal }),
  );
}
