import { posix } from 'node:path';
import { decodeCode, decodeText } from '../../base/text.js';
import type { HclFile } from '../hcl/ast.js';
import { parseHcl, refuseIfTooLarge } from '../hcl/parse.js';
import type { EngineKind } from './engine.js';
import type { SourceTree } from './model.js';

const CODE_FILE = /\.(tf|tofu)(\.json)?$/;

export function isCodeFile(name: string): boolean {
  // The engine skips hidden files and editors' leftovers, which the suffix already rules out.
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

export function readHcl(tree: SourceTree, path: string): HclFile {
  const bytes = tree.read(path);
  refuseIfTooLarge(path, bytes.length);
  return parseHcl(path, path.endsWith('.json') ? decodeText(bytes, path) : decodeCode(bytes, path));
}
