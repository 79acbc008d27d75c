import { isDeepStrictEqual } from 'node:util';
import { type Document, isCollection, isMap, isSeq, type Pair, visit, type YAMLMap, type YAMLSeq } from 'yaml';
import { required } from '../../base/collections.js';
import { parseYaml, readTree, toData } from './tree.js';
import {
  isFilled,
  isMapping,
  type Layout,
  printBlock,
  printFlow,
  printFlowEntry,
  printUnderKey,
} from './yaml-print.js';
import {
  appendToFlow,
  applySplices,
  colonEnd,
  columnOf,
  endOf,
  insertion,
  isBlank,
  keyOf,
  lineAfter,
  removeFromBlock,
  removeFromFlow,
  type Splice,
  startOf,
} from './yaml-spans.js';

type Mapping = Readonly<Record<string, unknown>>;

interface Editing {
  readonly text: string;
  readonly layout: Layout;
  readonly ownNotes: ReadonlySet<string>;
}

const MOST_STEPS = 20_000;

export function dataOf(text: string): Mapping {
  const data = toData(required(readTree(text).tree, 'valid YAML after an edit'));
  return isMapping(data) ? data : {};
}

/**
 * Edits `source` until it holds `target`, with lists taken as sets. Printing a Document again would move
 * comments and respace lines, so its nodes only locate the spans to change. Each step reads the text
 * afresh, which also repairs an alias that changed along with its anchor.
 */
export function reconcile(
  source: string,
  target: Mapping,
  notes: Layout['notes'],
  ownNotes: ReadonlySet<string>,
): string {
  let text = source;
  for (let step = 0; step < MOST_STEPS; step++) {
    const document = parseYaml(text);
    const editing = { text, ownNotes, layout: { ...layoutOf(document, text), notes } };
    const root = document.contents;
    if (!isMap(root)) {
      if (!isFilled(target)) return text;
      const before = root ? applySplices(text, [{ start: startOf(root), end: endOf(root), text: '' }]) : text;
      const documentEnd = /^\.\.\.(?=\s)/m.exec(before)?.index ?? before.length;
      return applySplices(before, [insertion(documentEnd, printBlock(target, 0, editing.layout))]);
    }
    const splices = editMapping(editing, root, dataOf(text), target);
    if (splices.length === 0) return text;
    const orphans = expandAliasesInto(document, splices);
    text = applySplices(text, orphans.length > 0 ? orphans : splices);
  }
  throw new Error('Editing the rules did not settle');
}

function layoutOf(document: Document, text: string): Omit<Layout, 'notes'> {
  let step: number | undefined;
  let indentLists: boolean | undefined;
  visit(document, {
    Pair(_, pair): void {
      if (!isCollection(pair.value) || pair.value.flow) return;
      const depth = columnOf(text, pair.value) - columnOf(text, pair.key);
      if (isSeq(pair.value)) indentLists ??= depth > 0;
      if (depth > 0) step ??= depth;
    },
  });
  return { step: step ?? 2, indentLists: indentLists ?? true };
}

/** Writes out the aliases whose anchors these splices would remove. */
function expandAliasesInto(document: Document, splices: readonly Splice[]): Splice[] {
  const expansions: Splice[] = [];
  visit(document, {
    Alias(_, alias): void {
      const anchored = alias.resolve(document);
      if (!anchored || !splices.some(({ start, end }) => start <= startOf(anchored) && endOf(anchored) <= end)) return;
      expansions.push({ start: startOf(alias), end: endOf(alias), text: printFlow(anchored.toJS(document)) });
    },
  });
  return expansions;
}

function same(current: unknown, target: unknown): boolean {
  return isDeepStrictEqual(current ?? {}, target ?? {});
}

function editMapping(editing: Editing, map: YAMLMap, current: Mapping, target: Mapping): Splice[] {
  const pairOf = (key: string): Pair | undefined => map.items.find((pair) => keyOf(pair) === key);
  const gone = Object.keys(current).find((key) => !Object.hasOwn(target, key));
  if (gone !== undefined)
    return remove(editing, map, [map.items.indexOf(required(pairOf(gone) ?? pairOf('<<'), gone))]);
  for (const [key, value] of Object.entries(target)) {
    const pair = pairOf(key);
    if (Object.hasOwn(current, key) && same(current[key], value)) continue;
    const splices = pair
      ? editValue(editing, pair, map.flow ?? false, current[key], value)
      : [addEntry(editing, map, key, value)];
    if (splices.length > 0) return splices;
  }
  return [];
}

/** A plain setting goes after the leading plain settings, where a reader looks for it; a section goes last. */
function addEntry({ text, layout }: Editing, map: YAMLMap, key: string, value: unknown): Splice {
  if (map.flow) return appendToFlow(map, [printFlowEntry([key, value])]);
  const column = columnOf(text, map.items[0]);
  const firstSection = column > 0 || isFilled(value) ? -1 : map.items.findIndex((pair) => isCollection(pair.value));
  const after = map.items.at(firstSection > 0 ? firstSection - 1 : -1);
  const gap = column === 0 && isMapping(value) ? '\n' : '';
  return insertion(lineAfter(text, after), gap + printBlock({ [key]: value }, column, layout));
}

function editValue(editing: Editing, pair: Pair, inFlow: boolean, current: unknown, target: unknown): Splice[] {
  const { text, layout } = editing;
  const node = pair.value;
  const source = text.slice(startOf(node), endOf(node)).trimEnd();
  const bare = /^[[{] *[\]}]$/.test(source);
  if (isMap(node) && !bare && isMapping(current) && isMapping(target)) {
    return editMapping(editing, node, current, target);
  }
  if (isSeq(node) && !bare && Array.isArray(current) && Array.isArray(target)) {
    return editList(editing, node, current, target);
  }
  // A block that must become something else is emptied first, which keeps its comments.
  if (isCollection(node) && !node.flow) return remove(editing, node, [...node.items.keys()]);
  const start = isBlank(node) ? endOf(pair) : startOf(node);
  const old = { start, end: start + source.length, text: '' };
  if (inFlow || !isFilled(target)) {
    const colon = colonEnd(pair) === endOf(pair.key) ? ': ' : /\s/.test(text[old.start - 1] ?? '') ? '' : ' ';
    return [{ ...old, text: colon + printFlow(target) }];
  }
  const sameLine = /^ *$/.test(text.slice(colonEnd(pair), old.start));
  return [
    { ...old, start: sameLine ? colonEnd(pair) : old.start },
    insertion(lineAfter(text, pair), printUnderKey(target, columnOf(text, pair), layout)),
  ];
}

function editList(editing: Editing, list: YAMLSeq, current: unknown[], target: unknown[]): Splice[] {
  const { text, layout } = editing;
  const [has, wants] = [current, target].map((items) => new Set(items.map(printFlow)));
  const gone = [...current.keys()].filter((index) => !wants?.has(printFlow(current[index])));
  const added = target.filter((item) => !has?.has(printFlow(item)));
  if (added.length === 0) return remove(editing, list, gone);
  if (list.flow) return [appendToFlow(list, added.map(printFlow))];
  return [insertion(lineAfter(text, list), printBlock(added, columnOf(text, list), layout))];
}

function remove({ text, ownNotes }: Editing, collection: YAMLMap | YAMLSeq, indexes: readonly number[]): Splice[] {
  if (!collection.flow) return indexes.map((index) => removeFromBlock(text, collection.items[index], ownNotes));
  return indexes.slice(0, 1).flatMap((index) => removeFromFlow(text, collection, index));
}
