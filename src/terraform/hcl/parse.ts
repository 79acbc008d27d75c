import { StatesplitError } from '../../base/diagnostic.js';
import type { Expression, HclFile } from './ast.js';
import { Cursor } from './cursor.js';
import { parseExpression } from './parse-expression.js';
import { parseJson } from './parse-json.js';
import { parseNative } from './parse-native.js';

/** The largest hand-written files are near 1 MB, and generated ones near 20. */
export const MAX_FILE_BYTES: number = 64 * 2 ** 20;

export function refuseIfTooLarge(path: string, size: number): void {
  if (size <= MAX_FILE_BYTES) return;
  throw new StatesplitError({
    code: 'file-too-large',
    where: path,
    cause: `The file is larger than ${MAX_FILE_BYTES / 2 ** 20} MB.`,
    remedy: 'Spread its blocks over several files.',
  });
}

/** Parses by the file's name: `.tf.json` and `.tofu.json` hold blocks, and any other `.json` plain values. */
export function parseHcl(path: string, text: string): HclFile {
  refuseIfTooLarge(path, text.length);
  if (!path.endsWith('.json')) return parseNative(path, text);
  return parseJson(path, text, /\.(tf|tofu)\.json$/.test(path) ? 'blocks' : 'values');
}

/** Parses text that is one expression, such as a `--var` value. `where` names it in errors. */
export function parseStandalone(where: string, text: string): Expression {
  const cursor = new Cursor(where, text, () => where);
  cursor.spansLines = true;
  const expression = parseExpression(cursor);
  if (cursor.peek() !== '') cursor.fail('Expected the value to end here.', 'Look for a missing comma or quote.');
  return expression;
}
