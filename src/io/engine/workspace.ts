import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { StatesplitError } from '../../base/diagnostic.js';
import { DEFAULT_WORKSPACE } from '../../terraform/backend/model.js';
import type { Environment } from '../../terraform/config/engine.js';
import { diskTree } from '../source-tree.js';

/** Where `init` keeps what it installs for a root. */
export function dataDirectory(directory: string, env: Environment = process.env): string {
  return resolve(directory, env.TF_DATA_DIR || '.terraform');
}

/** `--workspace`, else TF_WORKSPACE, else the one selected in the directory. */
export function findWorkspace(search: {
  readonly directory: string;
  readonly flag?: string | undefined;
  readonly env?: Environment;
}): string {
  const { directory, flag, env = process.env } = search;
  const selection = join(dataDirectory(directory, env), 'environment');
  const name = flag || env.TF_WORKSPACE || (existsSync(selection) ? readFileSync(selection, 'utf8').trim() : '');
  // The engine's own rule: a name must be one segment of a URL's path, unescaped.
  if (/^[\w.~$&+=:@-]*$/.test(name) && !/^\.\.?$/.test(name)) return name || DEFAULT_WORKSPACE;
  throw new StatesplitError({
    code: 'workspace-invalid',
    where: flag ? '--workspace' : env.TF_WORKSPACE ? 'TF_WORKSPACE' : selection,
    cause: `${JSON.stringify(name)} is not a valid workspace name.`,
    remedy: 'Use a name that `terraform workspace list` prints.',
  });
}

/** Where the local backend keeps a workspace's state, given its settings. */
export function localStatePath(
  directory: string,
  workspace: string,
  { path, workspace_dir }: Readonly<Record<string, unknown>> = {},
): string {
  if (workspace === DEFAULT_WORKSPACE) return resolve(directory, String(path || 'terraform.tfstate'));
  return resolve(directory, String(workspace_dir || 'terraform.tfstate.d'), workspace, 'terraform.tfstate');
}

/** The workspaces that the local backend has, or may have. */
export function localWorkspaces(directory: string, settings?: Readonly<Record<string, unknown>>): string[] {
  const holder = dirname(dirname(localStatePath(directory, 'any', settings)));
  return [DEFAULT_WORKSPACE, ...diskTree(holder).list('.')];
}
