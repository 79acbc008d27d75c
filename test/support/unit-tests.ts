import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const SUPPORT = path.dirname(fileURLToPath(import.meta.url));
const read = (file: string): string => fs.readFileSync(file, 'utf8');

/** What the helpers export, but for those that only touch files. */
const STARTS_PROGRAMS = new Set(
  fs
    .readdirSync(SUPPORT)
    .filter((name) => name.endsWith('.ts') && name !== 'files.ts' && name !== 'cleanup.ts')
    .flatMap((name) => [...read(path.join(SUPPORT, name)).matchAll(/^export (?:async )?(?:function|const) (\w+)/gm)])
    .map(([, name]) => name),
);

function startsPrograms(file: string): boolean {
  return [...read(file).matchAll(/^import ([^;]*) from '([^']+)'/gm)].some(([, names, from]) => {
    if (from === 'node:child_process') return true;
    const target = path.resolve(path.dirname(file), from).replace(/\.js$/, '.ts');
    if (target.startsWith(SUPPORT)) return names.split(/\W+/).some((name) => STARTS_PROGRAMS.has(name));
    return from.startsWith('.') && target.startsWith(path.dirname(SUPPORT)) && startsPrograms(target);
  });
}

/** The test files that import nothing to start a program with, directly or through another file of `test`. */
export function unitTests(): string[] {
  const tests = path.dirname(SUPPORT);
  return fs
    .readdirSync(tests, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.test.ts') && !name.startsWith('slow') && !startsPrograms(path.join(tests, name)))
    .map((name) => `test/${name}`);
}
