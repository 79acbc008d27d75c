import { posix } from 'node:path';
import { collecting } from '../../base/diagnostic.js';
import { decode, decodeText, encodingError, encodingOf } from '../../base/text.js';
import type { HclFile } from '../hcl/ast.js';
import { parseHcl, refuseIfTooLarge } from '../hcl/parse.js';
import type { EngineKind } from './engine.js';
import type { SourceTree } from './model.js';

export const LOCK_FILE = '.terraform.lock.hcl';
/** Where `init` records the backend that it was given, credentials included. */
export const BACKEND_RECORD = '.terraform/terraform.tfstate';

const CODE_FILE = /\.(tf|tofu)(\.json)?$/;

export function isCodeFile(name: string): boolean {
  // The engine skips hidden files. It skips editors' leftovers too, but their suffix already rules those out.
  return CODE_FILE.test(name) && !posix.basename(name).startsWith('.');
}

export function isOverrideFile(path: string): boolean {
  return /(^|_)override$/.test(posix.basename(path).replace(CODE_FILE, ''));
}

export function isValueFile(name: string): boolean {
  return /\.tfvars(\.json)?$/.test(name);
}

/** The files that the engine loads from a directory, in its order: overrides come last. */
export function codeFilesIn(tree: SourceTree, directory: string, engine: EngineKind): string[] {
  const names = tree.list(directory).filter(isCodeFile);
  const present = new Set(names);
  const loaded = (name: string): boolean =>
    /\.tofu(\.json)?$/.test(name)
      ? engine === 'tofu'
      : engine === 'terraform' || !present.has(name.replace(CODE_FILE, '.tofu$2'));
  return names
    .filter(loaded)
    .map((name) => posix.join(directory, name))
    .filter((path) => tree.kind(path) === 'file')
    .sort((a, b) => Number(isOverrideFile(a)) - Number(isOverrideFile(b)));
}

/** Native syntax in UTF-8 keeps its byte order mark. As in the engine, only a comment may hold bytes that are not UTF-8. */
export function hclFromBytes(path: string, bytes: Uint8Array): HclFile {
  if (path.endsWith('.json') || encodingOf(bytes) !== 'utf-8') return parseHcl(path, decodeText(bytes, path));
  const { text, valid } = decode(bytes);
  if (valid) return parseHcl(path, text);
  const file = collecting([], () => parseHcl(path, text));
  const stray = [...text.matchAll(/\uFFFD/g)].find(
    ({ index }) => !file?.comments.some(({ start, end }) => start <= index && index < end),
  );
  if (!file || stray) throw encodingError(path, text, stray?.index ?? 0);
  return file;
}

export function readHcl(tree: SourceTree, path: string): HclFile {
  const bytes = tree.read(path);
  refuseIfTooLarge(path, bytes.length);
  return hclFromBytes(path, bytes);
}
