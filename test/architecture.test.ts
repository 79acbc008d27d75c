import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { REPO } from './support/index.js';

/** A folder may import only from the ones before it. */
const CORE = `diagnostics util address hcl rules catalog migration state config backend flow partition graph refactor
  monolith placement layout roots terragrunt nest plan check import report explain generate`.split(/\s+/);
const WITH_IO = ['engine', 'load', 'verify', 'inspect', 'wizard', 'cli', 'commands', 'index.ts'];
const ORDER = [...CORE, ...WITH_IO];

const sources = readdirSync(path.join(REPO, 'src'), { recursive: true })
  .filter((name) => name.endsWith('.ts'))
  .map((name) => {
    const file = name.replaceAll(path.sep, '/');
    const text = readFileSync(path.join(REPO, 'src', name), 'utf8');
    const imports = [...text.matchAll(/(?:from |import\()'([^']+)'/g)].map(([, target]) => target);
    return { file, folder: file.split('/')[0], text, imports };
  });

it('gives every folder a place in the order', () => {
  expect([...new Set(sources.map(({ folder }) => folder))].sort()).toEqual(ORDER.toSorted());
});

it('has imports point one way', () => {
  const backwards = sources.flatMap(({ file, folder, imports }) =>
    imports
      .filter((target) => target.startsWith('.'))
      .map((target) => path.posix.join(path.posix.dirname(file), target))
      .filter((target) => ORDER.indexOf(target.split('/')[0]) > ORDER.indexOf(folder))
      .map((target) => `${file} imports ${target}`),
  );
  expect(backwards).toEqual([]);
});

it('keeps the core free of I/O, the clock and chance', () => {
  const isImpure = ({ text, imports }) =>
    imports.some((target) => /^node:(?!path$|buffer$|crypto$|zlib$|util$)/.test(target)) ||
    /\b(process\.[a-z]|console\.\w|Date\.now|new Date\(\)|Math\.random|randomUUID|fetch\()/.test(text);
  const impure = sources.filter((source) => CORE.includes(source.folder) && isImpure(source));
  // Templates are part of the program, and are read from its own package.
  expect(impure.map(({ file }) => file)).toEqual(['util/templates.ts']);
});
