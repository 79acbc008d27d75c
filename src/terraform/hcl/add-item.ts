import { lineEndOf } from '../../base/text.js';
import type { Block, HclFile } from './ast.js';
import type { Edit } from './edit.js';
import { indentAt } from './position.js';
import { lineStartBefore } from './remove.js';

/**
 * Adds lines at the end of a block in native syntax, after a blank one unless the block is empty. A block on one line
 * is opened up, since it may hold only one argument.
 */
export function appendLines(file: HclFile, { start, body }: Block, lines: readonly string[]): Edit[] {
  const { text } = file;
  const lineEnd = lineEndOf(text);
  const indent = indentAt(file, start);
  const added = lines.map((line) => `${indent}  ${line}${lineEnd}`).join('');
  const isEmpty = body.attributes.length + body.blocks.length === 0;
  const brace = body.end - 1;
  const lastLine = lineStartBefore(text, brace);
  if (lastLine !== undefined) return [{ start: lastLine, end: lastLine, text: (isEmpty ? '' : lineEnd) + added }];
  const inner = text.slice(body.start + 1, brace);
  const closing = {
    start: body.start + 1 + inner.trimEnd().length,
    end: brace,
    text: lineEnd + (isEmpty ? '' : lineEnd) + added + indent,
  };
  if (inner.trim() === '' || /^[ \t]*\r?\n/.test(inner)) return [closing];
  return [{ start: body.start + 1, end: brace - inner.trimStart().length, text: `${lineEnd}${indent}  ` }, closing];
}

/** Adds a member, given as JSON text, at the start of a block in JSON syntax. */
export function prependMember({ text }: HclFile, { body }: Block, member: string): Edit[] {
  const start = body.start + 1;
  const [, space = '', next] = /^(\s*)(\S)/.exec(text.slice(start, body.end)) ?? [];
  return [{ start, end: start, text: next === '}' ? member : `${space}${member},${space === '' ? ' ' : ''}` }];
}
