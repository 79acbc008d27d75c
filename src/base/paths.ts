import { relative, sep } from 'node:path';

/** Generated files spell paths with forward slashes on every platform. */
export function forwardSlashes(path: string): string {
  return sep === '/' ? path : path.replaceAll(sep, '/');
}

/** The way from one absolute directory to a path. */
export function pathBetween(from: string, to: string): string {
  return forwardSlashes(relative(from, to)) || '.';
}

/** How many levels above its starting directory a normalised relative path climbs. */
export function levelsUp(path: string): number {
  return (/^(\.\.(\/|$))*/.exec(path)?.[0].match(/\.\./g) ?? []).length;
}
