import { getOrCreate } from '../../base/collections.js';
import type { Expression, HclFile, Span } from './ast.js';
import type { Edit } from './edit.js';
import { parseJsonValue } from './parse-json-value.js';
import { removeItems } from './remove.js';

const treesByFile = new WeakMap<HclFile, Expression>();

/** Removes the blocks or values that `holds` rejects, and the objects of labels that are left empty. */
export function pruneJson(file: HclFile, holds: (item: Span) => boolean): Edit[] {
  const tree = getOrCreate(treesByFile, file, () => parseJsonValue(file.path, file.text));
  const { attributes, blocks } = file.body;
  const verdicts = new Map<number, boolean>([
    ...attributes.map((attribute): [number, boolean] => [attribute.value.start, holds(attribute)]),
    ...blocks.map((block): [number, boolean] => [block.start, holds(block)]),
  ]);
  const edits: Edit[] = [];
  // Gives `undefined` for what holds no item, such as a "//" comment.
  const visit = (node: Expression): boolean | undefined => {
    const verdict = verdicts.get(node.start);
    if (verdict !== undefined) return verdict;
    const members: readonly (Span & { value?: unknown })[] =
      node.kind === 'object' ? node.entries : node.kind === 'tuple' ? node.items : [];
    const values =
      node.kind === 'object' ? node.entries.map(({ value }) => value) : node.kind === 'tuple' ? node.items : [];
    const stays = new Map(values.map((value, at) => [members[at], visit(value)]));
    const found = new Set(stays.values());
    if (!found.has(true)) return found.has(false) ? false : undefined;
    for (const edit of removeItems(file, node, members, (member) => stays.get(member) === false)) edits.push(edit);
    return true;
  };
  return visit(tree) === false ? [{ start: tree.start, end: tree.end, text: '{}' }] : edits;
}
