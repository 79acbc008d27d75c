import { BOM } from '../../base/text.js';
import type { Expression, Literal, ObjectEntry } from './ast.js';
import { Cursor } from './cursor.js';

const BLANKS = /[ \t\r\n]*/y;
const STRING_TEXT = /[^"\\\n]+|\\./y;
const SCALAR = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

function invalid(cursor: Cursor, expected: string): never {
  return cursor.fail(
    `This is not valid JSON: expected ${expected}.`,
    'JSON allows no comments and no trailing commas.',
  );
}

function takes(cursor: Cursor, token: string): boolean {
  cursor.match(BLANKS);
  if (!cursor.sees(token)) return false;
  cursor.position++;
  return true;
}

function parseString(cursor: Cursor): Literal {
  if (!takes(cursor, '"')) invalid(cursor, 'a quoted name');
  const start = cursor.position - 1;
  while (cursor.match(STRING_TEXT));
  cursor.position++;
  try {
    return {
      kind: 'literal',
      value: JSON.parse(cursor.text.slice(start, cursor.position)),
      start,
      end: cursor.position,
    };
  } catch {
    cursor.position = start;
    return invalid(cursor, 'a string that ends on its line and has only valid escapes');
  }
}

function parseItems<T>(cursor: Cursor, closer: string, parseItem: (cursor: Cursor) => T): T[] {
  const items: T[] = [];
  if (takes(cursor, closer)) return items;
  do items.push(cursor.nested(true, () => parseItem(cursor)));
  while (takes(cursor, ','));
  return takes(cursor, closer) ? items : invalid(cursor, `a comma or ${closer}`);
}

function parseEntry(cursor: Cursor): ObjectEntry {
  const key = parseString(cursor);
  if (!takes(cursor, ':')) invalid(cursor, 'a colon');
  const value = parseValue(cursor);
  return { key, value, start: key.start, end: value.end };
}

function parseValue(cursor: Cursor): Expression {
  cursor.match(BLANKS);
  const start = cursor.position;
  if (cursor.sees('"')) return parseString(cursor);
  if (takes(cursor, '['))
    return { kind: 'tuple', items: parseItems(cursor, ']', parseValue), start, end: cursor.position };
  if (takes(cursor, '{')) {
    return { kind: 'object', entries: parseItems(cursor, '}', parseEntry), start, end: cursor.position };
  }
  const scalar = cursor.match(SCALAR) ?? invalid(cursor, 'a value');
  return { kind: 'literal', value: JSON.parse(scalar), start, end: cursor.position };
}

/** Plain JSON with spans: objects, tuples and literals, with no templates. */
export function parseJsonValue(path: string, text: string): Expression {
  const cursor = new Cursor(path, text);
  if (text.startsWith(BOM)) cursor.position = 1;
  const value = parseValue(cursor);
  cursor.match(BLANKS);
  return cursor.atEnd ? value : invalid(cursor, 'the end of the file');
}
