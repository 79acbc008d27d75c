import { BOM } from '../../base/text.js';
import type { Attribute, Block, Body, HclFile, Span } from './ast.js';
import { Cursor } from './cursor.js';
import { parseExpression } from './parse-expression.js';
import { parseTemplate } from './parse-template.js';

function parseLabel(cursor: Cursor): string {
  const start = cursor.position;
  if (!cursor.accept('"')) {
    return (
      cursor.identifier() ??
      cursor.fail('Expected "=" for an argument, or "{" for a block.', 'The opening brace belongs on the same line.')
    );
  }
  const label = parseTemplate({ cursor, delimiter: 'quote', expression: parseExpression, start });
  if (label.kind !== 'literal') cursor.fail('A block label cannot hold an interpolation.', 'Use plain text.', start);
  return String(label.value);
}

function parseAttribute(cursor: Cursor, name: string, start: number): Attribute {
  const value = parseExpression(cursor);
  return { name, value, start, end: value.end };
}

function parseOneLineBody(cursor: Cursor, start: number): Body {
  const attributes: Attribute[] = [];
  if (cursor.peek() !== '}') {
    const nameStart = cursor.position;
    const name = cursor.expectIdentifier('an argument name');
    cursor.expect('=', 'in a one-line block, which holds a single argument');
    attributes.push(parseAttribute(cursor, name, nameStart));
  }
  if (!cursor.accept('}')) {
    cursor.fail('A one-line block must close on its line.', 'Put each argument on a line of its own.');
  }
  return { attributes, blocks: [], start, end: cursor.position };
}

function parseBlock(cursor: Cursor, type: string, start: number): Block {
  const labels: string[] = [];
  const labelSpans: Span[] = [];
  while (cursor.peek() !== '{') {
    const labelStart = cursor.position;
    labels.push(parseLabel(cursor));
    labelSpans.push({ start: labelStart, end: cursor.position });
  }
  const open = cursor.position++;
  const body = cursor.nested(false, () =>
    cursor.peek() === '\n' ? parseBody(cursor, open) : parseOneLineBody(cursor, open),
  );
  return { type, labels: labels.slice(), labelSpans: labelSpans.slice(), body, start, end: body.end };
}

/** `open` is the offset of the opening brace; the file's own body has none. */
function parseBody(cursor: Cursor, open?: number): Body {
  const attributes = new Map<string, Attribute>();
  const blocks: Block[] = [];
  while (cursor.peek(true) !== (open === undefined ? '' : '}')) {
    if (cursor.atEnd) cursor.fail('This block is not closed.', 'Add the closing brace.', open);
    const start = cursor.position;
    const name = cursor.expectIdentifier('an argument or a block');
    if (!cursor.accept('=')) blocks.push(parseBlock(cursor, name, start));
    else if (attributes.has(name)) cursor.fail(`"${name}" is set twice.`, 'Remove one of the two.', start);
    else attributes.set(name, parseAttribute(cursor, name, start));
    if (cursor.peek() !== '\n' && !cursor.atEnd) {
      cursor.fail('Expected the line to end here.', 'Put each argument and block on a line of its own.');
    }
  }
  if (open !== undefined) cursor.position++;
  return { attributes: [...attributes.values()], blocks: blocks.slice(), start: open ?? 0, end: cursor.position };
}

export function parseNative(path: string, text: string): HclFile {
  const cursor = new Cursor(path, text);
  // The engine would take the rest of such a file for part of its first comment.
  if (!text.includes('\n') && /\r./.test(text))
    cursor.fail('The lines end in a carriage return alone.', 'Save the file with LF or CRLF line ends.');
  if (text.startsWith(BOM)) cursor.position = 1;
  return { path, text, syntax: 'native', body: parseBody(cursor), comments: cursor.comments };
}
