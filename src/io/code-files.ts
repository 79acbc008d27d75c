import { posix } from 'node:path';
import type { EngineKind } from '../terraform/config/engine.js';
import { codeFilesIn, readHcl } from '../terraform/config/files.js';
import type { Block, HclFile } from '../terraform/hcl/ast.js';
import { blocksOf } from '../terraform/hcl/query.js';
import { diskTree } from './source-tree.js';

/** The configuration files that an engine of this kind reads in a directory, overrides last. Errors name them under `label`. */
export function readCodeFiles(directory: string, kind: EngineKind, label: string = ''): HclFile[] {
  const tree = diskTree(directory);
  return codeFilesIn(tree, '.', kind).map((name) =>
    readHcl({ ...tree, read: () => tree.read(name) }, posix.join(label, name)),
  );
}

export function blocksIn(code: readonly HclFile[], type: string): Block[] {
  return code.flatMap(({ body }) => blocksOf(body, type));
}

export function declaredVariables(code: readonly HclFile[]): string[] {
  return blocksIn(code, 'variable').flatMap(({ labels }) => labels);
}
