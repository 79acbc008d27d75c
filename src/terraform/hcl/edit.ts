import { hclString } from '../../base/quote.js';
import type { HclFile, Span } from './ast.js';

export interface Edit extends Span {
  readonly text: string;
}

/** From the start of the text. At one offset, insertions come first and then the widest. */
export function inOrder(edits: readonly Edit[]): Edit[] {
  const isInsertion = (edit: Edit): number => Number(edit.start === edit.end);
  return edits.toSorted((a, b) => a.start - b.start || isInsertion(b) - isInsertion(a) || b.end - a.end);
}

/** Applies edits by span. An edit inside a wider one is dropped, and removals may overlap. */
export function applyEdits(
  text: string,
  edits: readonly Edit[],
  within: Span = { start: 0, end: text.length },
): string {
  let result = '';
  let position = within.start;
  for (const edit of inOrder(edits)) {
    if (edit.start < within.start || edit.end > within.end) continue;
    if (edit.start >= position) result += text.slice(position, edit.start) + edit.text;
    else if (edit.end > position && edit.text !== '') throw new Error(`Edits overlap at offset ${edit.start}`);
    position = Math.max(position, edit.end);
  }
  return result + text.slice(position, within.end);
}

/** Replaces part of an expression with code. In JSON syntax that part is inside a string. */
export function replaceCode(file: HclFile, { start, end }: Span, code: string): Edit {
  return { start, end, text: file.syntax === 'json' ? JSON.stringify(code).slice(1, -1) : code };
}

export interface FileEdit {
  readonly file: HclFile;
  readonly edit: Edit;
}

/** Replaces a whole expression with a plain string. */
export function replaceWithString(file: HclFile, span: Span, value: string): Edit {
  const isJsonString = file.syntax === 'json' && file.text[span.start] === '"';
  if (!isJsonString) return replaceCode(file, span, hclString(value));
  return { start: span.start, end: span.end, text: JSON.stringify(value.replace(/([$%])\{/g, '$1$1{')) };
}
