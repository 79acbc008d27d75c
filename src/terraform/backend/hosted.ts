// HCP Terraform and Terraform Enterprise, reached through a `cloud` block or the `remote` backend.
import { type Backend, DEFAULT_WORKSPACE } from './model.js';
import { nestedSettings, textSetting } from './settings.js';

export function isHosted(backendType: string): boolean {
  return backendType === 'cloud' || backendType === 'remote';
}

/** The `name` or `prefix` of the `workspaces` block. Empty when it is not set. */
export function workspacesSetting({ settings }: Pick<Backend, 'settings'>, name: 'name' | 'prefix'): string {
  return textSetting(nestedSettings(settings, 'workspaces'), name);
}

/** A `cloud` block has no default workspace: `init` selects the one that it names. */
export function workspaceAfterInit(backend: Backend, selected: string): string {
  const isOpen = backend.type === 'cloud' && selected === DEFAULT_WORKSPACE;
  return (isOpen && workspacesSetting(backend, 'name')) || selected;
}

/** The block matches several workspaces, by tags or by a prefix, and none of them has been chosen. */
export function lacksWorkspace(backend: Backend, workspace: string): boolean {
  if (workspace !== DEFAULT_WORKSPACE) return false;
  return backend.type === 'cloud' ? !workspacesSetting(backend, 'name') : workspacesSetting(backend, 'prefix') !== '';
}
