import type { Block, HclFile, Span } from '../../terraform/hcl/ast.js';
import type { Edit } from '../../terraform/hcl/edit.js';

/** Takes some items out of a list or an object, with their commas. */
export function withoutItems<Item extends Span>(
  container: Span,
  items: readonly Item[],
  isRemoved: (item: Item) => boolean,
): Edit[] {
  const removed = items.map(isRemoved);
  const lastKept = removed.lastIndexOf(false);
  if (lastKept < 0) return items.length > 0 ? [{ start: container.start + 1, end: container.end - 1, text: '' }] : [];
  return items.flatMap(({ start, end }, at) => {
    if (!removed[at]) return [];
    return at < lastKept
      ? { start, end: items[at + 1]?.start ?? end, text: '' }
      : { start: items[at - 1]?.end ?? start, end, text: '' };
  });
}

/** Takes out a block in native syntax, with the blank line after it. */
export function withoutNativeBlock({ text }: HclFile, { start, end }: Block): Edit {
  const rest = /[ \t]*(\r?\n){0,2}/y;
  rest.lastIndex = end;
  rest.test(text);
  const isUnderComment = /\S[ \t]*\r?\n$/.test(text.slice(Math.max(0, start - 200), start));
  const after = text.slice(end, rest.lastIndex);
  // A comment that stood above it must not come to stand above the next block.
  return { start, end: rest.lastIndex, text: isUnderComment ? (/\r?\n$/.exec(after)?.[0] ?? '') : '' };
}
