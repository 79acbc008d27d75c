import { lineEndOf, withLineEnds } from '../../base/text.js';
import type { Block, HclFile, Span } from './ast.js';
import type { Edit } from './edit.js';
import { indentAt, textOf } from './position.js';
import { lineStartBefore } from './remove.js';

function indented(lines: readonly string[], indent: string = '  '): string[] {
  return lines.map((line) => (line === '' ? line : `${indent}${line}`));
}

export function blockLines(header: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [`${header} {}`] : [`${header} {`, ...indented(lines), '}'];
}

export function isOneLine(file: HclFile, { body }: Block): boolean {
  return !textOf(file, body).includes('\n');
}

/** Removes an argument or a block with its line, and so with a comment on that line. */
export function removeLines(file: HclFile, { start, end }: Span): Edit {
  const from = lineStartBefore(file.text, start);
  const rest = /[ \t]*((#|\/\/).*)?\r?\n/y;
  rest.lastIndex = end;
  const alone = from !== undefined && rest.test(file.text);
  return alone ? { start: from, end: rest.lastIndex, text: '' } : { start, end, text: '' };
}

/** Adds lines at the end of a block in native syntax. A block on one line is opened up, and loses what it held. */
export function appendOrReplaceLines(file: HclFile, block: Block, lines: readonly string[]): Edit {
  const indent = indentAt(file, block.start);
  const text = (inner: string): string => withLineEnds(inner, lineEndOf(file.text));
  const added = indented(lines, `${indent}  `).map((line) => `${line}\n`);
  const { start, end } = block.body;
  if (isOneLine(file, block)) return { start, end, text: text(`{\n${added.join('')}${indent}}`) };
  const lastLine = lineStartBefore(file.text, end - 1);
  if (lastLine !== undefined) return { start: lastLine, end: lastLine, text: text(added.join('')) };
  return { start: end - 1, end: end - 1, text: text(`\n${added.join('')}${indent}`) };
}
