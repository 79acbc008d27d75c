import { isCollection, isNode, isPair, isScalar, type Pair, type YAMLMap, type YAMLSeq } from 'yaml';
import type { Edit } from '../../terraform/hcl/edit.js';

export function insertion(at: number, text: string): Edit {
  return { start: at, end: at, text };
}

export function keyOf(pair: Pair): string {
  return isScalar(pair.key) ? (pair.key.source ?? String(pair.key.value)) : '';
}

export function startOf(item: unknown): number {
  if (isPair(item)) return startOf(item.key);
  return isNode(item) ? (item.range?.[0] ?? 0) : 0;
}

/** Where the last value ends. A block's own range would take in the comments that follow it. */
export function endOf(item: unknown): number {
  if (isPair(item)) return isBlank(item.value) ? (signEnd(item, 'anchor') ?? colonEnd(item)) : endOf(item.value);
  if (isCollection(item) && !item.flow) return endOf(item.items.at(-1));
  return isNode(item) ? (item.range?.[1] ?? 0) : 0;
}

/** Nothing is written after the colon. */
export function isBlank(value: unknown): boolean {
  return !isNode(value) || value.range?.[0] === value.range?.[1];
}

export function colonEnd(pair: Pair): number {
  return signEnd(pair, 'map-value-ind') ?? endOf(pair.key);
}

function signEnd(pair: Pair, type: 'anchor' | 'map-value-ind'): number | undefined {
  const sign = pair.srcToken?.sep?.find((token) => token.type === type);
  return sign && sign.offset + sign.source.length;
}

function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

export function columnOf(text: string, item: unknown): number {
  return startOf(item) - lineStart(text, startOf(item));
}

/** The start of the line after this item. */
export function lineAfter(text: string, item: unknown): number {
  return text.indexOf('\n', endOf(item) - 1) + 1;
}

/** Drops an entry's lines. A line that the user commented on is commented out instead, so that no word is lost. */
export function removeFromBlock(text: string, item: unknown, ownNote: string): Edit {
  const [start, end] = [lineStart(text, startOf(item)), lineAfter(text, item)];
  return { start, end, text: commentsOnly(text.slice(start, end), ownNote) };
}

function commentsOnly(lines: string, ownNote: string): string {
  return lines.replace(/^( *)(.*)\n/gm, (line, indent: string, content: string) => {
    if (content.startsWith('#')) return line;
    const comment = /\s#\s*(.*)$/.exec(content)?.[1];
    return comment === undefined || comment === ownNote ? '' : `${indent}# ${content}\n`;
  });
}

/** Drops an entry and one comma, and leaves the comments between the brackets. */
export function removeFromFlow(text: string, collection: YAMLMap | YAMLSeq, index: number): Edit[] {
  const item = collection.items[index];
  const [start, end] = [startOf(item), endOf(item)];
  const comments = (text.slice(start, end).match(/\s#.*\n */g) ?? []).join('');
  const commaAfter = /^(\s*(?:#.*\n\s*)*), */.exec(text.slice(end));
  if (commaAfter) return [{ start, end: end + commaAfter[0].length, text: comments + (commaAfter[1] ?? '') }];
  const previousEnd = index > 0 ? endOf(collection.items[index - 1]) : start;
  const gap = text.slice(previousEnd, start);
  return [{ start: gap.includes('#') ? start : previousEnd, end, text: comments }];
}

export function appendToFlow(collection: YAMLMap | YAMLSeq, entries: readonly string[]): Edit {
  const last = collection.items.at(-1);
  if (last === undefined) return insertion(startOf(collection) + 1, entries.join(', '));
  return insertion(endOf(last), entries.map((entry) => `, ${entry}`).join(''));
}
