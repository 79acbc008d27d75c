import { isHosted } from '../terraform/backend/hosted.js';
import { isSettings } from '../terraform/backend/settings.js';
import { localWorkspaces } from './engine/workspace.js';
import { remoteWorkspaces } from './pull.js';
import { accessTo, type LoadedRoot } from './root.js';

/** The workspaces that a root's backend has, or may have. */
export async function listWorkspaces(root: LoadedRoot): Promise<string[]> {
  const { type, settings } = root.backend;
  return type === 'local' ? localWorkspaces(root.directory, settings) : remoteWorkspaces(accessTo(root), type);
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
