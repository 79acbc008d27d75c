import { getOrCreate } from '../../base/collections.js';
import { formatPlace, type Place } from '../../base/diagnostic.js';
import type { HclFile, Span } from './ast.js';

type Source = Pick<HclFile, 'path' | 'text' | 'sourceLines'>;

const lineStartsByFile = new WeakMap<Source, number[]>();

function lineStarts(file: Source): number[] {
  return getOrCreate(lineStartsByFile, file, () => {
    const starts = [0];
    for (let at = file.text.indexOf('\n'); at >= 0; at = file.text.indexOf('\n', at + 1)) starts.push(at + 1);
    return starts;
  });
}

export function placeOf(file: Source, { start }: Pick<Span, 'start'>): Place {
  const starts = lineStarts(file);
  let low = 0;
  let high = starts.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((starts[middle] ?? 0) <= start) low = middle;
    else high = middle;
  }
  return { file: file.path, line: file.sourceLines?.[low] ?? low + 1 };
}

/** `file:line`. */
export function whereIs(file: Source, span: Pick<Span, 'start'>): string {
  return formatPlace(placeOf(file, span));
}

export function textOf(file: Source, { start, end }: Span): string {
  return file.text.slice(start, end);
}

/** The blanks that start the line on which an offset lies. */
export function indentAt({ text }: Pick<HclFile, 'text'>, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset))?.[0] ?? '';
}
