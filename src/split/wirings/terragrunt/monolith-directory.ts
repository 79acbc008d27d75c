import { hclString } from '../../../base/quote.js';
import { renderTemplate } from '../../../base/templates.js';
import { MONOLITH_VARIABLE } from '../../layout/repoint.js';
import type { Root } from '../../roots/model.js';

export const MONOLITH_FILE = 'statesplit-monolith.tf';

function readsMonolithDirectory({ files }: Root): boolean {
  return files.some(
    (file) => 'text' in file && file.origin !== undefined && file.text.includes(`var.${MONOLITH_VARIABLE}`),
  );
}

/** Declares the variable where the code reads it. `path` leads from the root to the monolith. */
export function withMonolithVariable(root: Root, path: string): Root {
  if (!readsMonolithDirectory(root)) return root;
  const text = renderTemplate('split/wirings/terragrunt/monolith-directory.tf', { name: MONOLITH_VARIABLE, path });
  return { ...root, files: [...root.files, { path: MONOLITH_FILE, text }] };
}

/** The input that gives it a value. `path` leads from the unit to the monolith. */
export function monolithInput(root: Root, path: string): { variable: string; code: string }[] {
  const code = `"\${get_terragrunt_dir()}/${hclString(path).slice(1)}`;
  return readsMonolithDirectory(root) ? [{ variable: MONOLITH_VARIABLE, code }] : [];
}
