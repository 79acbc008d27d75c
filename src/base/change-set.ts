import { createHash } from 'node:crypto';
import type { OutputFile } from './output-file.js';

/** Creates, edits and deletes under one directory, to be made all together or not at all. */
export interface ChangeSet {
  /** Absolute. Every path is relative to it and uses forward slashes. It need not exist yet. */
  readonly directory: string;
  /** The absolute directory that `copyOf` is relative to. */
  readonly copiesFrom: string;
  readonly writes: readonly OutputFile[];
  /** Files, or directories with all that is in them. They go before anything is written. */
  readonly deletes: readonly string[];
  /** The checksum that each file had when the change was worked out. No other file may be overwritten. */
  readonly expected: ReadonlyMap<string, string>;
}

export function checksumOf(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** One file as it was read, and as it is to be. */
export interface FileChange {
  readonly path: string;
  /** Absent when the file is new. */
  readonly before: string | Uint8Array | undefined;
  /** Absent when the file is deleted. Without a mode, an edited file keeps its own. */
  readonly after: OutputFile | undefined;
}

export function edited(path: string, before: FileChange['before'], text: string): FileChange {
  return { path, before, after: { path, text } };
}

export function changeSetOf(
  directory: string,
  changes: readonly FileChange[],
  copiesFrom: string = directory,
): ChangeSet {
  return {
    directory,
    copiesFrom,
    writes: changes.flatMap(({ after }) => after ?? []),
    deletes: changes.filter(({ after }) => !after).map(({ path }) => path),
    expected: new Map(
      changes.flatMap(({ path, before }) => (before === undefined ? [] : [[path, checksumOf(before)]])),
    ),
  };
}
