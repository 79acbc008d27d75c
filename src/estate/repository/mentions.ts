import { posix } from 'node:path';
import { unique } from '../../base/collections.js';

/** A place where a file names a path. */
export interface Mention {
  readonly file: string;
  readonly line: number;
  /** From the top of the repository, up to the first part that is computed or a wildcard. */
  readonly path: string;
  /** The file is a symbolic link to that path. */
  readonly isLink?: boolean;
}

export interface Line {
  readonly file: string;
  readonly line: number;
  readonly text: string;
}

/** What stands for the top of the repository or for the file's own directory, such as `${path.module}` or `$(ROOT)`. */
const LEADING_VARIABLE = /(?:\$\{\{?[^{}]*\}?\}|\$\([^()]*\)|\$\w+)(?=\/)/g;
const USUAL = String.raw`[\p{L}\p{N}_.@+/\-]`;
/** Where a bare word can be a directory: scripts, pipelines and the like. In a program it is more likely a name. */
const SETTINGS = /(^|\/)[^./]+$|\.(ya?ml|sh|bash|mk|toml|ps1|cfg|ini|env)$|(^|\/)\.[^./]+$|package\.json$/i;

export function isProse(path: string): boolean {
  return /\.(md|txt|rst|adoc)$/i.test(path);
}

export function isUnder(path: string, directory: string): boolean {
  return directory === '.' ? !path.startsWith('../') : `${path}/`.startsWith(`${directory}/`);
}

/** Matches a path. A blank or a bracket ends one, unless it is part of a name in `known`, where a shell may escape it. */
function pathPattern(known: readonly string[]): RegExp {
  const isUsual = new RegExp(`^${USUAL}*$`, 'u');
  const escapable = (sign: string): string => `\\\\?\\u{${sign.codePointAt(0)?.toString(16)}}`;
  const names = unique(known.flatMap((path) => path.split('/')))
    .filter((name) => !isUsual.test(name))
    .sort((a, b) => b.length - a.length)
    .map((name) => name.replace(/\W/gu, escapable));
  return new RegExp(`(?:${[...names, USUAL].join('|')})+`, 'gu');
}

/** The paths in one line that lead into `directory`, from the top of the repository or from the file itself. */
function pathsInto(directory: string, pattern: RegExp, file: string, line: string): string[] {
  const text = line.replace(LEADING_VARIABLE, ' ');
  return Array.from(text.matchAll(pattern)).flatMap(({ 0: token, index }) => {
    const written = token.replaceAll('\\', '').replace(/(?<=[^./])\.+$/, '');
    const isBare = !written.includes('/');
    const isInCode = isProse(file) ? text[index - 1] === '`' : SETTINGS.test(file) && !/^\s*#|^[\s-]*name:/.test(text);
    if (isBare && !isInCode) return [];
    // What follows a wildcard or an interpolation is unknown, so the whole directory before it counts.
    const known = /[*$?[{%]/.test(text[index + token.length] ?? '') ? written.replace(/[^/]*$/, '') : written;
    const fromFile = posix.join(posix.dirname(file), known);
    // A path that would leave the repository starts somewhere deeper, such as in a pipeline's working directory.
    const startsDeeper = fromFile.startsWith('../') && directory !== '.' && SETTINGS.test(file);
    const fromTop = posix.join('.', startsDeeper ? known.replace(/^(\.\.\/)+/, '') : known);
    const found = [fromFile, fromTop].map((path) => path.replace(/\/$/, ''));
    return known === '' ? [] : found.filter((path) => isUnder(path, directory)).slice(0, 1);
  });
}

/** Where some lines of a repository's files name `directory` or something in it, such as one of `files`. */
export function mentionsOf(directory: string, lines: Iterable<Line>, files: readonly string[] = []): Mention[] {
  const pattern = pathPattern([directory, ...files]);
  return [...lines].flatMap(({ file, line, text }) =>
    pathsInto(directory, pattern, file, text).map((path) => ({ file, line, path })),
  );
}
