import { isDeepStrictEqual } from 'node:util';
import { type Document, isCollection, isMap, isSeq, type Pair, visit, type YAMLMap, type YAMLSeq } from 'yaml';
import { required } from '../../base/collections.js';
import { applyEdits, type Edit } from '../../terraform/hcl/edit.js';
import { isObject, type JsonObject, objectOrEmpty } from '../../terraform/state/values.js';
import { parseYaml, readTree, toData } from './tree.js';
import {
  isFilled,
  type Layout,
  type Note,
  printBlock,
  printFlow,
  printFlowEntry,
  printUnderKey,
} from './yaml-print.js';
import {
  appendToFlow,
  colonEnd,
  columnOf,
  endOf,
  insertion,
  isBlank,
  keyOf,
  lineAfter,
  removeFromBlock,
  removeFromFlow,
  startOf,
} from './yaml-spans.js';

interface Editing {
  readonly text: string;
  readonly layout: Layout;
}

const MOST_STEPS = 20_000;

export function dataOf(text: string): JsonObject {
  return objectOrEmpty(toData(required(readTree(text).tree, 'valid YAML after an edit')));
}

/**
 * Edits `source` until it holds `target`, with lists taken as sets. Printing a Document again would move
 * comments and respace lines, so its nodes only locate the spans to change. Each step reads the text
 * afresh, which also repairs an alias that changed along with its anchor.
 */
export function reconcile(source: string, target: JsonObject, note: Note): string {
  let text = source;
  for (let step = 0; step < MOST_STEPS; step++) {
    const document = parseYaml(text);
    const editing = { text, layout: { ...layoutOf(document, text), note } };
    const root = document.contents;
    if (!isMap(root)) {
      if (!isFilled(target)) return text;
      const before = root ? applyEdits(text, [{ start: startOf(root), end: endOf(root), text: '' }]) : text;
      const documentEnd = /^\.\.\.(?=\s)/m.exec(before)?.index ?? before.length;
      return applyEdits(before, [insertion(documentEnd, printBlock(target, 0, editing.layout))]);
    }
    const edits = editMapping(editing, root, dataOf(text), target);
    if (edits.length === 0) return text;
    const orphans = expandAliasesInto(document, edits);
    text = applyEdits(text, orphans.length > 0 ? orphans : edits);
  }
  throw new Error('Editing the rules did not settle');
}

function layoutOf(document: Document, text: string): Omit<Layout, 'note'> {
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

/** Writes out the aliases whose anchors these edits would remove. */
function expandAliasesInto(document: Document, edits: readonly Edit[]): Edit[] {
  const expansions: Edit[] = [];
  visit(document, {
    Alias(_, alias): void {
      const anchored = alias.resolve(document);
      if (!anchored || !edits.some(({ start, end }) => start <= startOf(anchored) && endOf(anchored) <= end)) return;
      expansions.push({ start: startOf(alias), end: endOf(alias), text: printFlow(anchored.toJS(document)) });
    },
  });
  return expansions;
}

function same(current: unknown, target: unknown): boolean {
  return isDeepStrictEqual(current ?? {}, target ?? {});
}

function editMapping(editing: Editing, map: YAMLMap, current: JsonObject, target: JsonObject): Edit[] {
  const pairOf = (key: string): Pair | undefined => map.items.find((pair) => keyOf(pair) === key);
  const gone = Object.keys(current).find((key) => !Object.hasOwn(target, key));
  if (gone !== undefined)
    return remove(editing, map, [map.items.indexOf(required(pairOf(gone) ?? pairOf('<<'), gone))]);
  for (const [key, value] of Object.entries(target)) {
    const pair = pairOf(key);
    if (Object.hasOwn(current, key) && same(current[key], value)) continue;
    const edits = pair
      ? editValue(editing, pair, map.flow ?? false, current[key], value)
      : [addEntry(editing, map, key, value)];
    if (edits.length > 0) return edits;
  }
  return [];
}

/** A plain setting goes after the leading plain settings, where a reader looks for it; a section goes last. */
function addEntry({ text, layout }: Editing, map: YAMLMap, key: string, value: unknown): Edit {
  if (map.flow) return appendToFlow(map, [printFlowEntry([key, value])]);
  const column = columnOf(text, map.items[0]);
  const firstSection = column > 0 || isFilled(value) ? -1 : map.items.findIndex((pair) => isCollection(pair.value));
  const after = map.items.at(firstSection > 0 ? firstSection - 1 : -1);
  const gap = column === 0 && isObject(value) ? '\n' : '';
  return insertion(lineAfter(text, after), gap + printBlock({ [key]: value }, column, layout));
}

function editValue(editing: Editing, pair: Pair, inFlow: boolean, current: unknown, target: unknown): Edit[] {
  const { text, layout } = editing;
  const node = pair.value;
  const source = text.slice(startOf(node), endOf(node)).trimEnd();
  const bare = /^[[{] *[\]}]$/.test(source);
  if (isMap(node) && !bare && isObject(current) && isObject(target)) {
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

function editList(editing: Editing, list: YAMLSeq, current: unknown[], target: unknown[]): Edit[] {
  const { text, layout } = editing;
  const [has, wants] = [current, target].map((items) => new Set(items.map(printFlow)));
  const gone = [...current.keys()].filter((index) => !wants?.has(printFlow(current[index])));
  const added = target.filter((item) => !has?.has(printFlow(item)));
  if (added.length === 0) return remove(editing, list, gone);
  if (list.flow) return [appendToFlow(list, added.map(printFlow))];
  return [insertion(lineAfter(text, list), printBlock(added, columnOf(text, list), layout))];
}

function remove({ text, layout }: Editing, collection: YAMLMap | YAMLSeq, indexes: readonly number[]): Edit[] {
  if (!collection.flow) return indexes.map((index) => removeFromBlock(text, collection.items[index], layout.note.text));
  return indexes.slice(0, 1).flatMap((index) => removeFromFlow(text, collection, index));
}
