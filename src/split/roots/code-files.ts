import { posix } from 'node:path';
import { groupBy } from '../../base/collections.js';
import { deferredFile, type OutputFile } from '../../base/output-file.js';
import { lineEndOf } from '../../base/text.js';
import type { FileAttribute } from '../../terraform/config/model.js';
import type { HclFile, Span } from '../../terraform/hcl/ast.js';
import type { FileEdit } from '../../terraform/hcl/edit.js';
import { lineStartBefore, removeItems } from '../../terraform/hcl/remove.js';
import type { Code } from '../../terraform/references/code.js';
import type { Demand } from '../../terraform/references/demand.js';
import { fieldsOf, unreadItems } from '../../terraform/references/fields.js';
import type { Contents } from '../layout/contents.js';
import { excerptOf } from './excerpt.js';
import { type NeedsProvider, trimSettings } from './providers.js';

/** The top-level blocks that a root holds, and the edits that take from them what it does not. */
export interface Share {
  readonly blocks: ReadonlySet<Span>;
  readonly edits: readonly FileEdit[];
}

const NULLS_NOTE = '# An item that this root does not read is null, so that the others keep their places.';

function withoutUnread({ file, attribute }: FileAttribute, demand: Demand): FileEdit[] {
  const { unread, unreadLists } = fieldsOf(attribute.value, demand);
  const nulls = unreadLists.flatMap(unreadItems).map(({ start, end }) => ({ start, end, text: 'null' }));
  const { start } = attribute;
  const lineStart = nulls.length > 0 && file.syntax === 'native' ? lineStartBefore(file.text, start) : undefined;
  const note =
    lineStart === undefined
      ? []
      : [{ start, end: start, text: NULLS_NOTE + lineEndOf(file.text) + file.text.slice(lineStart, start) }];
  const removals = unread.flatMap(({ object, read }) =>
    removeItems(file, object, object.entries, (entry) => !read.has(entry)),
  );
  return [...note, ...nulls, ...removals].map((edit) => ({ file, edit }));
}

/** A child module has no `needs`, and gets no `terraform` block. */
export function shareOf(
  code: Code,
  { held, blocks: unnamed, keyFilters = [] }: Contents,
  needs: NeedsProvider | undefined,
): Share {
  const { root } = code;
  const blocks = new Set<Span>(unnamed.map(({ block }) => block));
  const edits = [...keyFilters];
  for (const [address, demand] of held) {
    for (const { block } of code.declarationOf(address)?.parts ?? []) blocks.add(block);
    for (const part of root.locals.get(address)?.parts ?? [])
      for (const edit of withoutUnread(part, demand)) edits.push(edit);
  }
  const isUnheld = ({ name }: { name: string }): boolean => !held.has(`local.${name}`);
  for (const file of root.files) {
    for (const block of file.body.blocks) {
      if (block.type !== 'locals' || block.body.attributes.every(isUnheld)) continue;
      blocks.add(block);
      for (const edit of removeItems(file, block.body, block.body.attributes, isUnheld)) edits.push({ file, edit });
    }
  }
  for (const part of root.settings) {
    const trimmed = needs && trimSettings(root, part, needs);
    if (trimmed) blocks.add(part.block);
    for (const edit of trimmed ?? []) edits.push({ file: part.file, edit });
  }
  return { blocks, edits };
}

/** A file of an opened module comes up into the root, under a longer name if its own is taken. */
export function namesInRoot(files: readonly HclFile[]): Map<HclFile, string> {
  const stemOf = (name: string): string => name.toLowerCase().replace(/\.(tf|tofu)(\.json)?$/, '$2');
  const taken = new Set(files.filter(({ path }) => !path.includes('/')).map(({ path }) => stemOf(path)));
  return new Map(
    files.map((file) => {
      if (!file.path.includes('/')) return [file, file.path];
      const prefix = `${posix.basename(posix.dirname(file.path)).replace(/^\.+/, '')}-`;
      let name = posix.basename(file.path);
      // `override.tf` must go on ending in `_override.tf`.
      while (taken.has(stemOf(name)))
        name = name.startsWith('override.') ? `${prefix.slice(0, -1)}_${name}` : prefix + name;
      taken.add(stemOf(name));
      return [file, name];
    }),
  );
}

/** A root's share of each of the monolith's files. A file that holds only comments goes to the first root. */
export function codeFiles(
  names: ReadonlyMap<HclFile, string>,
  shares: readonly Share[],
  share: Share,
  edits: readonly FileEdit[],
): OutputFile[] {
  const byFile = groupBy([...share.edits, ...edits], ({ file }) => file);
  const holds = (item: Span): boolean => share.blocks.has(item);
  const anywhere = (item: Span): boolean => shares.some(({ blocks }) => blocks.has(item));
  return [...names].flatMap(([file, path]) => {
    const isNotes = file.body.blocks.length === 0 && file.comments.length > 0 && share === shares[0];
    if (!isNotes && !file.body.blocks.some(holds)) return [];
    const own = (byFile.get(file) ?? []).map(({ edit }) => edit);
    return [deferredFile({ path, origin: file.path }, () => excerptOf(file, { holds, anywhere, edits: own }))];
  });
}
