import { getOrCreate } from '../../base/collections.js';
import { lineEndOf, withLineEnds } from '../../base/text.js';
import { isOverrideFile } from '../../terraform/config/files.js';
import { appendLines, prependMember } from '../../terraform/hcl/add-item.js';
import type { Block, Expression, FileBlock, HclFile, Span } from '../../terraform/hcl/ast.js';
import { applyEdits, type Edit, inOrder } from '../../terraform/hcl/edit.js';
import { formatHcl } from '../../terraform/hcl/format.js';
import { parseHcl } from '../../terraform/hcl/parse.js';
import { indentAt, placeOf } from '../../terraform/hcl/position.js';
import { pruneJson } from '../../terraform/hcl/prune-json.js';
import { nativeCode } from './native.js';
import { withoutNativeBlock } from './removal.js';

/** An argument to add, in both syntaxes. */
export interface Argument {
  readonly name: string;
  readonly native: string;
  readonly json: unknown;
}

interface Changes {
  readonly edits: Edit[];
  readonly removed: Set<Block>;
  readonly lines: Map<Block, string[]>;
}

/** What goes between two items of a list or an object that starts with `first`. */
export function separatorOf(file: Pick<HclFile, 'text'>, container: Span, first: Span, atLineEnd: string): string {
  const isTall = file.text.slice(container.start, first.start).includes('\n');
  return isTall ? `${atLineEnd}${lineEndOf(file.text)}${indentAt(file, first.start)}` : ', ';
}

function linesAdded(file: HclFile, block: Block, lines: readonly string[]): Edit[] {
  if (file.syntax === 'json') return prependMember(file, block, lines.join(', '));
  return appendLines(
    file,
    block,
    lines.map((line) => withLineEnds(line, lineEndOf(file.text))),
  );
}

/** For each line of the edited text, the line of the user's file that it came from. */
function sourceLinesAfter(file: HclFile, edits: readonly Edit[]): number[] {
  const lineAt = (start: number): number => placeOf(file, { start }).line;
  const lines = [lineAt(0)];
  let position = 0;
  const copyUpTo = (end: number): void => {
    for (; position < end; position++) if (file.text[position] === '\n') lines.push(lineAt(position + 1));
  };
  for (const edit of inOrder(edits)) {
    if (edit.start < position && edit.end <= position) continue;
    copyUpTo(edit.start);
    for (const _ of edit.text.matchAll(/\n/g)) lines.push(lineAt(edit.start));
    position = edit.end;
    if (file.text[position - 1] === '\n') lines[lines.length - 1] = lineAt(position);
  }
  copyUpTo(file.text.length);
  return lines;
}

/** Gathers edits to several files, and gives those files parsed again. */
export class Editor {
  private readonly changes: Map<HclFile, Changes> = new Map();
  private readonly newBlocks: Map<string, string[]> = new Map();

  edit(file: HclFile, ...edits: readonly Edit[]): void {
    this.changesOf(file).edits.push(...edits);
  }

  /** An expression in native syntax, with the edits made so far. */
  codeOf(file: HclFile, expression: Expression): string {
    const isInside = ({ start, end }: Edit): boolean => start >= expression.start && end <= expression.end;
    return nativeCode(file, expression, this.changesOf(file).edits.filter(isInside));
  }

  relabel({ file, block }: FileBlock, name: string): void {
    const span = block.labelSpans.at(-1);
    if (span && block.labels.at(-1) !== name) this.edit(file, { ...span, text: `"${name}"` });
  }

  addArgument({ file, block }: FileBlock, { name, native, json }: Argument): void {
    const line = file.syntax === 'json' ? `"${name}": ${JSON.stringify(json)}` : `${name} = ${native}`;
    getOrCreate(this.changesOf(file).lines, block, (): string[] => []).push(line);
  }

  /** Adds the text of a nested block, already indented, to a block in native syntax. */
  addNested({ file, block }: FileBlock, text: string): void {
    getOrCreate(this.changesOf(file).lines, block, (): string[] => []).push(text);
  }

  /** Puts blocks in native syntax, or nothing, where a top-level block was. */
  replace({ file, block }: FileBlock, blocks: readonly string[] = []): void {
    const fits = file.syntax === 'native' && !isOverrideFile(file.path);
    if (fits && blocks.length > 0) {
      const text = blocks.join('\n\n');
      // Line ends inside a heredoc are part of its value.
      this.edit(file, { ...block, text: text.includes('<<') ? text : withLineEnds(text, lineEndOf(file.text)) });
      return;
    }
    this.changesOf(file).removed.add(block);
    this.append(file.path.replace(/(_?override)?\.(tf|tofu)(\.json)?$/, '_opened.$2'), blocks);
  }

  /** Adds blocks at the end of a file, which need not exist. */
  append(path: string, blocks: readonly string[]): void {
    for (const block of blocks) getOrCreate(this.newBlocks, path, (): string[] => []).push(block);
  }

  /** The files in the engine's order, overrides last. Those that are left empty are dropped. */
  finish(files: readonly HclFile[]): HclFile[] {
    const created: HclFile[] = [];
    for (const [path, blocks] of this.newBlocks) {
      const text = `${blocks.join('\n\n')}\n`;
      const file = files.find((one) => one.path === path);
      const end = file?.text.length ?? 0;
      if (!file) created.push(parseHcl(path, formatHcl(text)));
      else this.edit(file, { start: end, end, text: withLineEnds(`\n${text}`, lineEndOf(file.text)) });
    }
    return [...files.map((file) => this.edited(file)), ...created]
      .filter((file) => file.body.blocks.length + file.comments.length > 0)
      .sort((a, b) => Number(isOverrideFile(a.path)) - Number(isOverrideFile(b.path)));
  }

  private changesOf(file: HclFile): Changes {
    return getOrCreate(this.changes, file, () => ({ edits: [], removed: new Set(), lines: new Map() }));
  }

  private edited(file: HclFile): HclFile {
    const { edits: made, removed, lines } = this.changesOf(file);
    const isNative = file.syntax === 'native';
    const edits = [
      ...made,
      ...Array.from(lines, ([block, added]) => linesAdded(file, block, added)).flat(),
      ...(isNative
        ? Array.from(removed, (block) => withoutNativeBlock(file, block))
        : pruneJson(file, (block) => !removed.has(block as Block))),
    ];
    if (edits.length === 0) return file;
    const text = applyEdits(file.text, edits).replace(/(\r?\n)\s+$/, '$1');
    const wasTidy = isNative && formatHcl(file.text) === file.text;
    const parsed = parseHcl(file.path, wasTidy ? formatHcl(text) : text);
    return { ...parsed, sourceLines: sourceLinesAfter(file, edits) };
  }
}
