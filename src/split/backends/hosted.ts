// On HCP Terraform each root has a workspace of its own name, and `terraform.workspace` may give that name: always
// with a `cloud` block, and with the `remote` backend in a remote run. A local run there gives the name less its prefix.
import type { Diagnostic } from '../../base/diagnostic.js';
import { hclString } from '../../base/quote.js';
import { isHosted, lacksWorkspace, workspacesSetting } from '../../terraform/backend/hosted.js';
import { remoteWorkspace } from '../../terraform/backend/kinds.js';
import type { Backend } from '../../terraform/backend/model.js';
import type { BackendRequest, ComponentBackend } from './model.js';

/**
 * The code for the name of the workspace that `reader` must read. A read must give the whole name: with a prefix, a
 * remote run would look for one that does not exist, and so create it.
 */
export function workspaceToRead({ backend, workspace, followsWorkspace }: ComponentBackend, reader: Backend): string {
  const [prefix, own] = [backend, reader].map((one) => workspacesSetting(one, 'prefix'));
  if (!followsWorkspace || !prefix || !own) return hclString(remoteWorkspace(backend.settings, workspace));
  return `${hclString(prefix).slice(0, -1)}\${trimprefix(terraform.workspace, ${hclString(own)})}"`;
}

/** The code that gives in a new root what `terraform.workspace` gave in the monolith, where the two differ. */
export function formerWorkspace({ backend, workspace }: BackendRequest, own: ComponentBackend): string | undefined {
  if (own.keep || !isHosted(backend.type)) return undefined;
  const former = remoteWorkspace(backend.settings, workspace);
  if (backend.type === 'cloud') return hclString(former);
  const [oldPrefix, prefix] = [backend, own.backend].map((one) => workspacesSetting(one, 'prefix'));
  // The new name has no part that could tell a local run from a remote one.
  if (oldPrefix && !prefix) return hclString(workspace);
  const [from, to] =
    oldPrefix && prefix
      ? [`^${prefix}`, oldPrefix]
      : [`^${remoteWorkspace(own.backend.settings, own.workspace)}$`, former];
  return `replace(terraform.workspace, ${hclString(`/${from}/`)}, ${hclString(to)})`;
}

export function unchosenWorkspace({ backend, workspace }: BackendRequest, where: string | undefined): Diagnostic[] {
  if (!lacksWorkspace(backend, workspace)) return [];
  const cause = 'This block matches several workspaces, and none is chosen, so the new ones cannot be named.';
  return [{ code: 'workspace-needed', where, cause, remedy: 'Name the one to split with --workspace.' }];
}
