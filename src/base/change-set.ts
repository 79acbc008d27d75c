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
