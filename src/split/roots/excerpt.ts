import { getOrCreate } from '../../base/collections.js';
import type { HclFile, Span } from '../../terraform/hcl/ast.js';
import { applyEdits, type Edit } from '../../terraform/hcl/edit.js';
import { formatHcl } from '../../terraform/hcl/format.js';
import { pruneJson } from '../../terraform/hcl/prune-json.js';
import { pruneNative } from './prune-native.js';

export interface Excerpt {
  /** Whether this root holds a top-level block or value of the file. */
  holds(item: Span): boolean;
  /** Whether any root does. */
  anywhere(item: Span): boolean;
  readonly edits: readonly Edit[];
}

const alignedFiles = new WeakMap<HclFile, boolean>();

/** One root's share of a file, edited. A file that was tidy stays tidy, and one that was not is left as it was. */
export function excerptOf(file: HclFile, { holds, anywhere, edits }: Excerpt): string {
  if (file.syntax === 'json') return applyEdits(file.text, [...pruneJson(file, holds), ...edits]);
  const removals = pruneNative(file, holds, anywhere);
  if (removals.length + edits.length === 0) return file.text;
  const text = applyEdits(file.text, [...removals, ...edits]).replace(/^(\uFEFF?)(?:[ \t]*\r?\n)+/, '$1');
  const aligned = getOrCreate(alignedFiles, file, () => formatHcl(file.text) === file.text);
  return aligned ? formatHcl(text) : text;
}

/** A file with only these of its top-level blocks or values. */
export function textWithOnly(file: HclFile, items: readonly Span[]): string {
  const kept = new Set(items);
  return excerptOf(file, { holds: (item) => kept.has(item), anywhere: () => true, edits: [] });
}
