import { required } from '../../base/collections.js';
import type { Notice } from '../../base/notice.js';
import { hclString } from '../../base/quote.js';
import { lineEndOf } from '../../base/text.js';
import type { Parted } from '../../estate/graph/parted.js';
import { formatUnit } from '../../terraform/address/subject.js';
import type { FileAttribute, Module } from '../../terraform/config/model.js';
import { type FileEdit, replaceCode } from '../../terraform/hcl/edit.js';
import { indentAt, textOf, whereIs } from '../../terraform/hcl/position.js';
import { unwrap } from '../../terraform/hcl/query.js';
import { lineStartBefore } from '../../terraform/hcl/remove.js';
import type { Code } from '../../terraform/references/code.js';
import { forEachOf } from '../../terraform/references/for-each.js';

const LONGEST_LIST = 50;

/** Wraps the collection and leaves its text alone, so that references inside it can still be rewritten. */
function filtered(
  { file, attribute }: FileAttribute,
  test: string,
  keys: readonly string[],
  comment: string,
): FileEdit[] {
  const isNative = file.syntax === 'native';
  const value = isNative ? attribute.value : unwrap(attribute.value);
  const [open, close] = value.kind === 'conditional' ? ['(', ')'] : ['', ''];
  const line = lineEndOf(file.text) + indentAt(file, attribute.start);
  const ownsLine = isNative && lineStartBefore(file.text, attribute.start) !== undefined;
  const list = keys.map(hclString);
  const isTall = ownsLine && list.join(', ').length > LONGEST_LIST && !textOf(file, value).includes('\n');
  const [inside, end] = isTall ? [`${line}  `, line] : [' ', ' '];
  const items = isTall ? `${list.map((key) => `${inside}  ${key},`).join('')}${inside}` : list.join(', ');
  const equals = { start: attribute.start + attribute.name.length, end: value.start };
  const insert = (at: number, code: string): FileEdit => ({
    file,
    edit: replaceCode(file, { start: at, end: at }, code),
  });
  return [
    ...(ownsLine ? [insert(attribute.start, `# ${comment}${line}`)] : []),
    // `fmt` does not line up an argument that runs over several lines.
    ...(isTall && /^\s*=\s*$/.test(textOf(file, equals)) ? [{ file, edit: { ...equals, text: ' = ' } }] : []),
    insert(value.start, `{${inside}for key, value in ${open}`),
    insert(value.end, `${close} : key => value${inside}if ${test}([${items}], key)${end}}`),
  ];
}

/**
 * Limits each parted block that a root holds to the root's own keys. The root that has the block's own unit leaves out
 * the keys of the others, so that every key, a new one too, is in exactly one root.
 */
export function keyFilters(code: Code, parted: Parted, homes: ReadonlyMap<string, string>, root: string): FileEdit[] {
  return [...parted].flatMap(([block, { keys }]) => {
    const home = homes.get(block);
    const named = [...keys].filter((key) => (homes.get(formatUnit(block, key)) === root) !== (home === root));
    if (named.length === 0) return [];
    const forEach = required(forEachOf(code, block), `for_each of ${block}`);
    return home === root
      ? filtered(forEach, '!contains', named, 'The keys in this list are in other roots. Any new key is planned here.')
      : filtered(forEach, 'contains', named, `Only the keys in this list are in this root. New keys go to ${home}.`);
  });
}

export function noticesOfKeys(root: Module, parted: Parted, homes: ReadonlyMap<string, string>): Notice[] {
  return [...parted].flatMap(([block, { keys }]): Notice[] => {
    const component = homes.get(block);
    const roots = new Set([component, ...Array.from(keys, (key) => homes.get(formatUnit(block, key)))]);
    const { file, block: span } = required(root.calls.get(block) ?? root.resources.get(block), block).parts[0];
    const message = `${block} is parted by key over ${roots.size} roots. A key that is added later is planned in ${component} alone.`;
    return roots.size > 1 ? [{ kind: 'placement', level: 'info', where: whereIs(file, span), component, message }] : [];
  });
}
