import { diff3Merge } from 'node-diff3';
import { edited, type FileChange } from '../../base/change-set.js';
import { isPrivate, type OutputFile } from '../../base/output-file.js';
import { BOM, decodeText, lineEndOf } from '../../base/text.js';
import { LOCK_FILE } from '../../terraform/config/files.js';

/** One file of a split: as it was generated, as it is now, and as it would be generated today. */
export interface Versions {
  readonly path: string;
  /** Absent when it was not generated then. Of the scripts and of files that may hold secrets, no text is kept. */
  readonly earlier: { readonly text?: string | undefined; matches(content: Uint8Array): boolean } | undefined;
  readonly present: Buffer | undefined;
  readonly next: { readonly file: OutputFile; readonly content: Buffer } | undefined;
}

/** Lines that were changed both by hand and by the monolith. */
export interface Overlap {
  readonly line: number;
  readonly present: readonly string[];
  readonly nextLine: number;
  readonly next: readonly string[];
}

export interface Conflict {
  readonly path: string;
  /** Completes "The file …". */
  readonly cause: string;
  readonly lines?: { readonly present: string; readonly next: string; readonly overlaps: readonly Overlap[] };
}

export interface Merged {
  readonly change?: FileChange;
  /** It differs from what is generated, and stays so. */
  readonly edited?: boolean;
  readonly conflict?: Conflict;
}

/** Git may check a file out with other line ends, which is no edit. */
export function withUnixLineEnds(content: Uint8Array): Buffer {
  return Buffer.from(Buffer.from(content).toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
}

function mergeLines(path: string, earlier: string, before: Buffer, next: string): Merged {
  const present = decodeText(before, path);
  const linesOf = (text: string): string[] => text.replace(BOM, '').split(/\r?\n/);
  const regions = diff3Merge(linesOf(present), linesOf(earlier), linesOf(next));
  const overlaps = regions.flatMap(({ conflict }) =>
    conflict ? { line: conflict.aIndex + 1, present: conflict.a, nextLine: conflict.bIndex + 1, next: conflict.b } : [],
  );
  if (overlaps.length > 0)
    return {
      conflict: { path, cause: 'was edited on lines that have changed since', lines: { present, next, overlaps } },
    };
  const text = regions.flatMap(({ ok = [] }) => ok).join(lineEndOf(present));
  return { change: edited(path, before, text), edited: true };
}

/** What becomes of one file when a split is generated again. */
export function mergeFile({ path, earlier, present, next }: Versions): Merged {
  const replace = { change: { path, before: present, after: next?.file } };
  if (!present) {
    // A private file is missing from every clone, and nobody deleted it.
    const staysDeleted = next && !isPrivate(next.file) && earlier?.text !== undefined && earlier.matches(next.content);
    return staysDeleted ? { edited: true } : next ? replace : {};
  }
  if (next && withUnixLineEnds(present).equals(withUnixLineEnds(next.content))) return {};
  if (earlier?.matches(present)) return replace;
  // `init` rewrites a lock file, so a difference there is nobody's work.
  const isLock = path.endsWith(LOCK_FILE);
  if (next && earlier?.matches(next.content)) return { edited: !isLock };
  if (isLock) return replace;
  if (next && earlier?.text !== undefined) return mergeLines(path, earlier.text, present, next.content.toString());
  const cause = !earlier
    ? 'was added by hand, and the split now has one of that name'
    : next
      ? 'differs from what was generated, and has changed since too'
      : 'was edited, and is no longer part of the split';
  return { conflict: { path, cause } };
}
