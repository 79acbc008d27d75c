import { dirname } from 'node:path';
import { DEFAULT_WORKSPACE } from '../terraform/backend/model.js';
import { localStatePath } from './engine/workspace.js';
import type { LoadedRoot } from './monolith.js';
import { remoteWorkspaces } from './pull.js';
import { diskTree } from './source-tree.js';

/** The workspaces that a root's backend has, or may have. */
export async function listWorkspaces(root: LoadedRoot): Promise<string[]> {
  const { directory, backend } = root;
  if (backend.type !== 'local') return remoteWorkspaces(root, backend.type);
  const holder = dirname(dirname(localStatePath(directory, 'any', backend.settings)));
  return [DEFAULT_WORKSPACE, ...diskTree(holder).list('.')];
}
