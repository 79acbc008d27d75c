import { existsSync, readFileSync } from 'node:fs';
import { StatesplitError } from '../../base/diagnostic.js';
import { BOM, decode, decodeText, encodeText, encodingOf, lineEndOf, withLineEnds } from '../../base/text.js';
import { NEW_RULES_TEXT } from '../../estate/rules/edit.js';
import { replaceFile } from '../../io/replace-file.js';

/** A rules file as it was last read or written. */
export interface RulesFile {
  readonly path: string;
  /** Absent when there is no such file yet. */
  readonly bytes: Buffer | undefined;
  /** With LF line ends and no byte order mark. */
  readonly text: string;
}

export function readRulesFile(path: string): RulesFile {
  const bytes = readIfPresent(path);
  const text = bytes ? decodeText(bytes, path).replace(/\r\n?/g, '\n') : '';
  return { path, bytes, text: text.trim() === '' ? NEW_RULES_TEXT : text };
}

export function changedOnDisk({ path, bytes }: RulesFile): boolean {
  const now = readIfPresent(path);
  return now && bytes ? !now.equals(bytes) : now !== bytes;
}

/** Replaces the file in one step, keeping its encoding, line ends and mode, and any link that leads to it. */
export function writeRulesFile(file: RulesFile, text: string): RulesFile {
  const bytes = file.bytes ? encodedLike(file.bytes, text) : Buffer.from(text);
  try {
    replaceFile(file.path, bytes);
  } catch (error) {
    throw fileError(file.path, 'write', error);
  }
  return { path: file.path, bytes, text };
}

function encodedLike(original: Buffer, text: string): Buffer {
  const before = decode(original).text;
  return encodeText((before.startsWith(BOM) ? BOM : '') + withLineEnds(text, lineEndOf(before)), encodingOf(original));
}

function readIfPresent(path: string): Buffer | undefined {
  try {
    return existsSync(path) ? readFileSync(path) : undefined;
  } catch (error) {
    throw fileError(path, 'read', error);
  }
}

function fileError(path: string, action: 'read' | 'write', error: unknown): StatesplitError {
  return new StatesplitError({
    code: 'rules-file',
    where: path,
    cause: `Cannot ${action} the rules (${(error as NodeJS.ErrnoException).code}).`,
    remedy: 'Check the path, its permissions and the free space.',
  });
}
