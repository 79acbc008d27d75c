import { dirname } from 'node:path';
import { isHosted } from '../terraform/backend/hosted.js';
import { DEFAULT_WORKSPACE } from '../terraform/backend/model.js';
import { isSettings } from '../terraform/backend/settings.js';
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

/**
 * A kept root must tell a new workspace from one that waits for its migration. So the backend gets its workspaces, but
 * only if they are all there can be: settings from outside the code could lead to others, and remote runs rename them.
 */
export async function withWorkspaces(root: LoadedRoot): Promise<LoadedRoot> {
  const { backend, rules } = root;
  const written = backend.declared?.block.body.attributes.map(({ name }) => name) ?? [];
  const isFixed =
    rules.environments.length === 0 &&
    Object.keys(backend.expressions ?? {}).length === 0 &&
    Object.entries(backend.settings).every(([name, value]) => isSettings(value) || written.includes(name));
  const canBeListed = backend.type !== 'http' && !isHosted(backend.type);
  if (!rules.components.some(({ keep }) => keep) || !isFixed || !canBeListed) return root;
  return { ...root, backend: { ...backend, workspaces: await listWorkspaces(root) } };
}
