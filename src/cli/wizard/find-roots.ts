import type { Dirent } from 'node:fs';
import { join } from 'node:path';
import { UNIT_FILE } from '../../estate/terragrunt-unit.js';
import { entriesOf } from '../../io/source-tree.js';
import { isCodeFile } from '../../terraform/config/files.js';

/** Only a root is initialised, given values, or has a state. */
const ROOT_SIGN = /\.tfstate(\.d)?$|\.tfvars(\.json)?$|^\.terraform(\.lock\.hcl)?$|^backend\.|^statesplit\.yaml$/;
const DEEPEST = 5;
const MOST_DIRECTORIES = 3000;

function holdsMonolith(entries: readonly Dirent[]): boolean {
  return entries.some(({ name }) => isCodeFile(name) || name === 'terraform.tfstate' || name === UNIT_FILE);
}

/** `start` if it holds code or a state. Otherwise the directories under it that do, the likeliest roots first. */
export function findRoots(start: string): string[] {
  if (holdsMonolith(entriesOf(start))) return [start];
  const likely: string[] = [];
  const others: string[] = [];
  const queue = [{ directory: start, depth: 0 }];
  for (const { directory, depth } of queue) {
    const entries = entriesOf(directory);
    if (holdsMonolith(entries)) (entries.some(({ name }) => ROOT_SIGN.test(name)) ? likely : others).push(directory);
    if (depth === DEEPEST || queue.length > MOST_DIRECTORIES) continue;
    for (const entry of entries) {
      const skipped = /^\.|^(node_)?modules$|^terraform\.tfstate\.d$/.test(entry.name);
      if (entry.isDirectory() && !skipped) queue.push({ directory: join(directory, entry.name), depth: depth + 1 });
    }
  }
  return [...likely, ...others];
}

/** The workspaces that have a local state. A remote backend's are not listed: asking it can create one. */
export function workspacesOnDisk(directory: string): string[] {
  return entriesOf(join(directory, 'terraform.tfstate.d'))
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name);
}
