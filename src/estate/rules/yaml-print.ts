import { isObject } from '../../terraform/state/values.js';

/** A comment of our own, and the list items that get it when they are added. */
export interface Note {
  readonly text: string;
  readonly items: ReadonlySet<unknown>;
}

/** How a file lays out its blocks, so that added lines look like the user's own. */
export interface Layout {
  readonly step: number;
  /** Whether the dashes of a list stand deeper than its key. */
  readonly indentLists: boolean;
  readonly note: Note;
}

export function isFilled(value: unknown): value is object {
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}

/** On one line, and safe inside brackets. Words that YAML 1.1 readers take for flags are quoted too. */
export function printFlow(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(printFlow).join(', ')}]`;
  if (isObject(value)) {
    return isFilled(value) ? `{ ${Object.entries(value).map(printFlowEntry).join(', ')} }` : '{}';
  }
  const plain =
    typeof value === 'string' &&
    /^[A-Za-z_](?:[\w./*-]|:\w)*$/.test(value) &&
    !/^(y|n|yes|no|on|off|true|false|null)$/i.test(value);
  return plain ? value : JSON.stringify(value);
}

export function printFlowEntry([key, value]: readonly [string, unknown]): string {
  return `${printFlow(key)}: ${printFlow(value)}`;
}

/** Whole lines for the entries of a list or mapping, starting in `column`. */
export function printBlock(value: object, column: number, layout: Layout): string {
  const indent = ' '.repeat(column);
  if (Array.isArray(value)) {
    const noted = (item: unknown): string => (layout.note.items.has(item) ? ` # ${layout.note.text}` : '');
    return value.map((item) => `${indent}- ${printFlow(item)}${noted(item)}\n`).join('');
  }
  return Object.entries(value)
    .map(([key, child]) =>
      isFilled(child)
        ? `${indent}${printFlow(key)}:\n${printUnderKey(child, column, layout)}`
        : `${indent}${printFlowEntry([key, child])}\n`,
    )
    .join('');
}

export function printUnderKey(value: object, keyColumn: number, layout: Layout): string {
  return printBlock(value, keyColumn + (Array.isArray(value) && !layout.indentLists ? 0 : layout.step), layout);
}
