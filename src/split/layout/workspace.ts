import type { Diagnostic } from '../../base/diagnostic.js';
import { hclString } from '../../base/quote.js';
import type { Module } from '../../terraform/config/model.js';
import { type FileEdit, replaceCode } from '../../terraform/hcl/edit.js';
import { whereIs } from '../../terraform/hcl/position.js';
import { expressionsIn } from '../../terraform/hcl/query.js';
import { ALL } from '../../terraform/references/demand.js';
import type { Reference } from '../../terraform/references/references.js';
import { referencesInValue } from '../../terraform/references/references.js';

function readsWorkspace({ address }: Reference): boolean {
  return address === 'terraform.workspace' || address === 'tofu.workspace';
}

/** The new roots use the default workspace, so the old name has to be written out. */
export function fixWorkspaceName(references: readonly Reference[], workspace: string): FileEdit[] {
  return references
    .filter(readsWorkspace)
    .map(({ file, span }) => ({ file, edit: replaceCode(file, span, hclString(workspace)) }));
}

/** Modules are not edited, so in them the name cannot be fixed. */
export function workspaceReadsInModules(root: Module): Diagnostic[] {
  const modules = new Set([root]);
  for (const module of modules) for (const call of module.calls.values()) if (call.module) modules.add(call.module);
  const files = [...modules]
    .slice(1)
    .flatMap((module) => module.files.filter(({ text }) => text.includes('.workspace')));
  const reads = files.flatMap((file) =>
    expressionsIn(file.body).flatMap((value) => referencesInValue(file, value, ALL, '')),
  );
  return reads.filter(readsWorkspace).map(({ file, span }) => ({
    code: 'workspace-in-module',
    where: whereIs(file, span),
    cause: 'This module reads the name of the workspace, which would become "default" in a directory of its own.',
    remedy: 'Pass the name in through a variable, or keep the workspace with --workspaces keep.',
  }));
}
