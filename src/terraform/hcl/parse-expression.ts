import type { Expression, For, ObjectEntry, Step } from './ast.js';
import type { Cursor } from './cursor.js';
import { parseTemplate, readLoopHead } from './parse-template.js';

const NUMBER = /\d+(?:\.\d*(?=\d|[eE][+-]?\d))?\d*(?:[eE][+-]?\d+)?/y;
const BINARY_OPERATOR = /\|\||&&|==|!=|<=|>=|<(?!<)|[>+\-*/%]/y;
const ENDS_OPERATION: ReadonlySet<string> = new Set('\n,)]}');
const HEREDOC_OPENER = /<<-?[\p{ID_Start}_][\p{ID_Continue}-]*\r?\n/uy;
const KEYWORDS: ReadonlyMap<string, boolean | null> = new Map([
  ['true', true],
  ['false', false],
  ['null', null],
]);

export function parseExpression(cursor: Cursor): Expression {
  const condition = parseOperation(cursor);
  if (!cursor.accept('?')) return condition;
  return cursor.nested(cursor.spansLines, () => {
    const whenTrue = parseExpression(cursor);
    cursor.expect(':', 'before the false result of the conditional');
    const whenFalse = parseExpression(cursor);
    return { kind: 'conditional', condition, whenTrue, whenFalse, start: condition.start, end: whenFalse.end };
  });
}

function parseOperation(cursor: Cursor): Expression {
  const first = parseOperand(cursor);
  if (ENDS_OPERATION.has(cursor.peek())) return first;
  const operands = [first];
  const operators: string[] = [];
  for (;;) {
    cursor.peek();
    const operator = cursor.match(BINARY_OPERATOR);
    if (!operator) break;
    operators.push(operator);
    operands.push(parseOperand(cursor));
  }
  if (operators.length === 0) return first;
  return { kind: 'operation', operators, operands, start: first.start, end: (operands.at(-1) ?? first).end };
}

function parseOperand(cursor: Cursor): Expression {
  const next = cursor.peek();
  const start = cursor.position;
  if (next === '-' || next === '!') {
    cursor.position++;
    const operand = cursor.nested(cursor.spansLines, () => parseOperand(cursor));
    return { kind: 'operation', operators: [next], operands: [operand], start, end: operand.end };
  }
  const base = parseTerm(cursor);
  const steps: Step[] = [];
  for (let step = parseStep(cursor, steps); step; step = parseStep(cursor, steps)) steps.push(step);
  const last = steps.at(-1);
  // A copy takes its exact size, where a list built by `push` has room for 16 more.
  return last ? { kind: 'traversal', base, steps: steps.slice(), start, end: last.end } : base;
}

function parseStep(cursor: Cursor, earlier: readonly Step[]): Step | undefined {
  const next = cursor.peek();
  const start = cursor.position;
  if (next === '[') {
    cursor.position++;
    const key = cursor.nested(true, () => {
      const inner = cursor.accept('*') ? undefined : parseExpression(cursor);
      cursor.expect(']', 'to close the index');
      return inner;
    });
    const end = cursor.position;
    return key ? { kind: 'index', key, legacy: false, start, end } : { kind: 'splat', legacy: false, start, end };
  }
  if (next !== '.' || cursor.sees('...')) return undefined;
  cursor.position++;
  if (cursor.accept('*')) {
    const open = earlier.findLast((step) => step.kind === 'splat' || (step.kind === 'index' && !step.legacy));
    if (open?.kind === 'splat' && open.legacy) cursor.fail('A .* splat cannot hold another.', 'Use [*].');
    return { kind: 'splat', legacy: true, start, end: cursor.position };
  }
  const keyStart = cursor.position;
  const digits = cursor.match(NUMBER);
  if (digits === undefined) {
    return { kind: 'attribute', name: cursor.expectIdentifier('an attribute name'), start, end: cursor.position };
  }
  if (digits.includes('.')) cursor.fail('Two indexes in a row cannot use dots.', 'Use brackets, as in [0][1].');
  const end = cursor.position;
  return {
    kind: 'index',
    key: { kind: 'literal', value: Number(digits), start: keyStart, end },
    legacy: true,
    start,
    end,
  };
}

function parseTerm(cursor: Cursor): Expression {
  const next = cursor.peek();
  const start = cursor.position;
  if (next === '"') {
    cursor.position++;
    return parseTemplate({ cursor, delimiter: 'quote', expression: parseExpression, start });
  }
  if (next === '(' || next === '[' || next === '{') {
    cursor.position++;
    return cursor.nested(true, () => parseBracketed(cursor, next, start));
  }
  if (next === '<') return parseHeredoc(cursor);
  const digits = cursor.match(NUMBER);
  if (digits !== undefined) return { kind: 'literal', value: Number(digits), start, end: cursor.position };
  return parseNamed(cursor);
}

function parseHeredoc(cursor: Cursor): Expression {
  const start = cursor.position;
  const opener =
    cursor.match(HEREDOC_OPENER) ?? cursor.fail('Expected a value.', 'A heredoc starts with <<NAME alone.');
  const marker = opener.replace(/^<<-?/, '').trim();
  const template = parseTemplate({ cursor, delimiter: { marker }, expression: parseExpression, start });
  if (template.kind !== 'literal' || opener[2] !== '-') return template;
  const lines = String(template.value).split('\n');
  const indents = lines.filter((line) => line.trim() !== '').map((line) => line.length - line.trimStart().length);
  const indent = indents.reduce((least, width) => Math.min(least, width), Number.POSITIVE_INFINITY);
  return { ...template, value: lines.map((line) => (line.trim() === '' ? line : line.slice(indent))).join('\n') };
}

function parseNamed(cursor: Cursor): Expression {
  const start = cursor.position;
  let name =
    cursor.identifier() ??
    cursor.fail('Expected a value.', 'To continue a value on the next line, put it in parentheses.');
  const end = cursor.position;
  while (cursor.accept('::')) name += `::${cursor.expectIdentifier('a function name')}`;
  if (cursor.accept('(')) {
    return cursor.nested(true, () => {
      const { items, expandsLast } = parseList(cursor, ')');
      return { kind: 'call', name, args: items, expandsLast, start, end: cursor.position };
    });
  }
  if (name.includes('::')) cursor.fail('A provider function must be called.', 'Add its arguments in parentheses.');
  const value = KEYWORDS.get(name);
  return value === undefined ? { kind: 'variable', name, start, end } : { kind: 'literal', value, start, end };
}

function parseList(cursor: Cursor, closer: string): { items: Expression[]; expandsLast: boolean } {
  const items: Expression[] = [];
  let expandsLast = false;
  while (cursor.peek() !== closer) {
    items.push(parseExpression(cursor));
    expandsLast = closer === ')' && cursor.accept('...');
    if (expandsLast || !cursor.accept(',')) break;
  }
  cursor.expect(closer, 'or a comma');
  return { items, expandsLast };
}

function parseBracketed(cursor: Cursor, opener: string, start: number): Expression {
  if (opener === '(') {
    const inner = parseExpression(cursor);
    cursor.expect(')', 'to close the parentheses');
    return { kind: 'parentheses', inner, start, end: cursor.position };
  }
  if (cursor.acceptKeyword('for')) return parseFor(cursor, opener === '{', start);
  if (opener === '[') return { kind: 'tuple', items: parseList(cursor, ']').items, start, end: cursor.position };
  cursor.spansLines = false;
  const entries: ObjectEntry[] = [];
  while (cursor.peek(true) !== '}') {
    if (cursor.atEnd) cursor.fail('This object is not closed.', 'Add the closing brace.', start);
    entries.push(parseEntry(cursor));
    const next = cursor.peek();
    if (next !== '\n' && next !== '}') cursor.expect(',', 'or a new line between the entries of an object');
  }
  cursor.position++;
  return { kind: 'object', entries, start, end: cursor.position };
}

function parseEntry(cursor: Cursor): ObjectEntry {
  const written = parseExpression(cursor);
  const { start, end } = written;
  if (!cursor.accept(':')) cursor.expect('=', 'after the key');
  const value = parseExpression(cursor);
  const bare = written.kind === 'variable' || (written.kind === 'literal' && typeof written.value !== 'string');
  const key: Expression = bare ? { kind: 'literal', value: cursor.text.slice(start, end), start, end } : written;
  return { key, value, start, end: value.end };
}

function parseFor(cursor: Cursor, makesObject: boolean, start: number): For {
  const names = readLoopHead(cursor);
  const collection = parseExpression(cursor);
  cursor.expect(':', 'after the collection');
  const key = makesObject ? parseExpression(cursor) : undefined;
  if (makesObject) cursor.expect('=>', 'between the key and the value');
  const value = parseExpression(cursor);
  const groups = makesObject && cursor.accept('...');
  const condition = cursor.acceptKeyword('if') ? parseExpression(cursor) : undefined;
  cursor.expect(makesObject ? '}' : ']', 'to close the for expression');
  return { kind: 'for', ...names, collection, key, value, condition, groups, start, end: cursor.position };
}
