import type { HclFile, Span } from './ast.js';
import type { Edit } from './edit.js';

const REST_OF_LINE = /[ \t]*,?[ \t]*(?:\/\*.*?\*\/[ \t]*)*(?:(?:#|\/\/).*)?\r?\n/y;
const BLANK_LINES = /(?:[ \t]*\r?\n)*/y;
const COMMA = /[ \t]*,?[ \t]*/y;

function endOfMatch(pattern: RegExp, text: string, from: number): number | undefined {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

/** The start of the line, when only blanks come before the offset on it. */
export function lineStartBefore(text: string, offset: number): number | undefined {
  const start = text.lastIndexOf('\n', offset - 1) + 1;
  return text.slice(start, offset).trim() === '' ? start : undefined;
}

/** The position in `comments` of the first one that starts at or after an offset. */
function firstCommentFrom(comments: readonly Span[], offset: number): number {
  let [low, high] = [0, comments.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((comments[middle]?.start ?? 0) < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function commentsIn({ comments }: HclFile, { start, end }: Span): readonly Span[] {
  return comments.slice(firstCommentFrom(comments, start), firstCommentFrom(comments, end));
}

/** Where an item's lines begin, counting the comments on lines of their own right above it. */
function startWithComments({ text, comments }: HclFile, item: Span, floor: number): number | undefined {
  let start = item.start;
  for (let at = firstCommentFrom(comments, item.start) - 1; at >= 0; at--) {
    const comment = comments[at];
    if (!comment || comment.start < floor || !/^[ \t\r]*\n?[ \t]*$/.test(text.slice(comment.end, start))) break;
    if (lineStartBefore(text, comment.start) === undefined) break;
    start = comment.start;
  }
  return lineStartBefore(text, start);
}

/** Whole lines go, and so does a blank line that would be left doubled or next to a bracket. */
function removeLines(text: string, start: number, end: number, isFirst: boolean): Edit {
  const before = text.slice(0, start).trimEnd().length;
  const blanksStart = text.indexOf('\n', before) + 1;
  const blanksEnd = endOfMatch(BLANK_LINES, text, end) ?? end;
  if (/^[ \t]*[}\]]/.test(text.slice(blanksEnd, blanksEnd + 200)))
    return { start: blanksStart, end: blanksEnd, text: '' };
  return {
    start,
    end: blanksStart < start || (isFirst && /[{[]/.test(text[before - 1] ?? '')) ? blanksEnd : end,
    text: '',
  };
}

function removeRun(file: HclFile, items: readonly Span[], from: number, to: number, floor: number): Edit {
  const { text } = file;
  const [previous, first, last, next] = [items[from - 1], items[from], items[to - 1], items[to]];
  if (!first || !last) throw new Error('Empty run');
  if (file.syntax === 'native') {
    const start = startWithComments(file, first, previous?.end ?? floor);
    const end = endOfMatch(REST_OF_LINE, text, last.end);
    if (start !== undefined && end !== undefined) return removeLines(text, start, end, !previous);
    if (start !== undefined)
      return { start: first.start, end: endOfMatch(COMMA, text, last.end) ?? last.end, text: '' };
    if (end !== undefined && previous) return { start: previous.end, end: last.end, text: '' };
  }
  if (next) return { start: first.start, end: next.start, text: '' };
  return { start: previous?.end ?? first.start, end: last.end, text: '' };
}

/** Removes some items of a body, an object or a tuple, with their commas and their own comments. */
export function removeItems<Item extends Span>(
  file: HclFile,
  container: Span,
  items: readonly Item[],
  goes: (item: Item) => boolean,
): Edit[] {
  const gone = items.map(goes);
  if (gone.length > 0 && !gone.includes(false))
    return [{ start: container.start + 1, end: container.end - 1, text: '' }];
  const edits: Edit[] = [];
  for (let from = gone.indexOf(true); from >= 0; ) {
    const kept = gone.indexOf(false, from);
    const to = kept < 0 ? items.length : kept;
    edits.push(removeRun(file, items, from, to, container.start));
    from = gone.indexOf(true, to);
  }
  return edits;
}
