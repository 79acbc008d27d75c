import { posix } from 'node:path';
import { groupBy } from '../../base/collections.js';
import { deferredFile, type OutputFile } from '../../base/output-file.js';
import type { HclFile, Span } from '../../terraform/hcl/ast.js';
import type { FileEdit } from '../../terraform/hcl/edit.js';
import { removeItems } from '../../terraform/hcl/remove.js';
import type { Code } from '../../terraform/references/code.js';
import { fieldsOf } from '../../terraform/references/trace.js';
import type { Contents } from '../layout/contents.js';
import { excerptOf } from './excerpt.js';
import { type NeedsProvider, trimSettings } from './providers.js';

/** The top-level blocks that a root holds, and the edits that take from them what it does not. */
export interface Share {
  readonly blocks: ReadonlySet<Span>;
  readonly edits: readonly FileEdit[];
}

/** A child module has no `needs`, and gets no `terraform` block. */
export function shareOf(code: Code, { held, blocks: unnamed }: Contents, needs: NeedsProvider | undefined): Share {
  const { root } = code;
  const blocks = new Set<Span>(unnamed.map(({ block }) => block));
  const edits: FileEdit[] = [];
  for (const [address, demand] of held) {
    for (const { block } of code.declarationOf(address)?.parts ?? []) blocks.add(block);
    const local = root.locals.get(address)?.parts.at(-1);
    if (!local) continue;
    const { file } = local;
    for (const { object, read } of fieldsOf(local.attribute.value, demand).unread) {
      for (const edit of removeItems(file, object, object.entries, (entry) => !read.has(entry)))
        edits.push({ file, edit });
    }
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
