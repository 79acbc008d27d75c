import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterFile } from './cleanup.js';

/** Contents by path, with forward slashes. */
export type Files = Readonly<Record<string, string | Uint8Array>>;

export const REPO = path.resolve(fileURLToPath(new URL('../..', import.meta.url)));

export const casePath = (name: string): string => path.join(REPO, 'test', 'cases', name);

/** Its name has a space, to catch missing quotes. It is removed after the test file, unless KEEP_TEMP is set. */
export function tempDir(): string {
  const directory = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'statesplit test ')));
  if (process.env.KEEP_TEMP) process.stderr.write(`Keeping ${directory}\n`);
  else afterFile(() => fs.rmSync(directory, { recursive: true, force: true, maxRetries: 3 }));
  return directory;
}

export function writeFiles(directory: string, files: Files): string {
  fs.mkdirSync(directory, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(directory, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  }
  return directory;
}

/** Makes `<a new temp dir>/monolith` from a map of files, or as a copy of a directory. */
export function writeRoot(source: Files | string): string {
  const root = path.join(tempDir(), 'monolith');
  if (typeof source !== 'string') return writeFiles(root, source);
  fs.cpSync(source, root, { recursive: true });
  return root;
}

/** The text of every file under a directory, sorted by path. `.terraform` is left out. */
export function readFiles(directory: string): Record<string, string> {
  const walk = (under: string): string[] =>
    fs.readdirSync(path.join(directory, under), { withFileTypes: true }).flatMap((entry) => {
      const name = path.posix.join(under, entry.name);
      if (entry.isDirectory()) return entry.name === '.terraform' ? [] : walk(name);
      return entry.isFile() ? [name] : [];
    });
  const names = walk('').sort();
  return Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(directory, name), 'utf8')]));
}
