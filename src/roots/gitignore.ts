import type { SourceTree } from '../config/model.js';
import { deferredFile, type OutputFile } from '../util/output-file.js';
import { renderTemplate } from '../util/templates.js';

/** A root's `.gitignore`. What the monolith kept out of git stays out, since copies of it may lie here. */
export function gitignore(tree: SourceTree | undefined, privateFiles: readonly string[]): OutputFile {
  const own = tree?.kind('.gitignore') === 'file' ? new TextDecoder().decode(tree.read('.gitignore')) : '';
  const inherited = own.replaceAll('\r\n', '\n').trim();
  const literal = privateFiles
    .filter((path) => !path.startsWith('../'))
    .map((path) => `/${path.replace(/[\\*?[\] ]/g, '\\$&').replaceAll('\n', '?')}`);
  return deferredFile({ path: '.gitignore' }, () => renderTemplate('root/gitignore', { inherited, private: literal }));
}
