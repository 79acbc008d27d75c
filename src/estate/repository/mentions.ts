import { posix } from 'node:path';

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
const PATH = /[\p{L}\p{N}_.@+/-]+/gu;
/** Where a bare word can be a directory: scripts, pipelines and the like. In a program it is more likely a name. */
const SETTINGS = /(^|\/)[^./]+$|\.(ya?ml|sh|bash|mk|toml|ps1|cfg|ini|env)$|(^|\/)\.[^./]+$|package\.json$/i;

export function isProse(path: string): boolean {
  return /\.(md|txt|rst|adoc)$/i.test(path);
}

export function isUnder(path: string, directory: string): boolean {
  return directory === '.' ? !path.startsWith('../') : `${path}/`.startsWith(`${directory}/`);
}

/** The paths in one line that lead into `directory`, from the top of the repository or from the file itself. */
function pathsInto(directory: string, file: string, line: string): string[] {
  const text = line.replace(LEADING_VARIABLE, ' ');
  return Array.from(text.matchAll(PATH)).flatMap(({ 0: token, index }) => {
    const written = token.replace(/(?<=[^./])\.+$/, '');
    const isBare = !written.includes('/');
    const isInCode = isProse(file) ? text[index - 1] === '`' : SETTINGS.test(file) && !/^\s*#|^[\s-]*name:/.test(text);
    if (isBare && !isInCode) return [];
    // What follows a wildcard or an interpolation is unknown, so the whole directory before it counts.
    const known = /[*$?[{%]/.test(text[index + token.length] ?? '') ? written.replace(/[^/]*$/, '') : written;
    const found = [posix.join(posix.dirname(file), known), posix.join('.', known)].map((path) =>
      path.replace(/\/$/, ''),
    );
    return known === '' ? [] : found.filter((path) => isUnder(path, directory)).slice(0, 1);
  });
}

/** Where some lines of a repository's files name `directory` or something in it. */
export function mentionsOf(directory: string, lines: Iterable<Line>): Mention[] {
  return [...lines].flatMap(({ file, line, text }) =>
    pathsInto(directory, file, text).map((path) => ({ file, line, path })),
  );
}
