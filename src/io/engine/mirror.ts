import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { entriesOf } from '../source-tree.js';
import { linkTo } from './scratch.js';

/** Names that the engine writes to, or would offer to migrate into a backend. */
export const ENGINE_OWNED = /^\.terraform$|^\.?terraform\.tfstate/;
const VERSION_FILES = ['.terraform-version', '.opentofu-version', '.tool-versions'];

/** The most parent directories that a path in these texts goes up. */
export function levelsClimbed(texts: readonly string[]): number {
  const climbs = texts.flatMap((text) => text.match(/(\.\.\/)+/g) ?? []);
  return climbs.reduce((most, climb) => Math.max(most, climb.length / '../'.length), 0);
}

/**
 * Makes an empty stand-in for `directory` under `scratch`, and returns it. Its `levels` parents link to
 * all else in the real ones, so that a path such as `../keys/state.key` still works.
 */
export function mirrorParents(directory: string, scratch: string, levels: number): string {
  const ancestors = ancestry(realpathSync(directory));
  // A version manager looks upwards for these, to choose the engine's release.
  for (const name of VERSION_FILES) {
    const nearest = ancestors.find((ancestor) => existsSync(join(ancestor, name)));
    if (nearest) linkTo(join(nearest, name), join(scratch, name));
  }
  const chain = ancestors.slice(0, levels + 1).reverse();
  let copy = scratch;
  chain.forEach((original, index) => {
    copy = join(copy, basename(original) || 'root');
    mkdirSync(copy);
    const next = chain[index + 1];
    for (const { name } of next === undefined ? [] : entriesOf(original)) {
      if (join(original, name) !== next) linkTo(join(original, name), join(copy, name));
    }
  });
  return copy;
}

function ancestry(directory: string): string[] {
  return dirname(directory) === directory ? [directory] : [directory, ...ancestry(dirname(directory))];
}
