import { StatesplitError } from './diagnostic.js';

export const BOM = '\uFEFF';
/** What a byte that is no character becomes. */
export const REPLACEMENT = '\uFFFD';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** By the byte order mark. Without one, by the rule of JSON and YAML: UTF-16 starts with two ASCII characters. */
export function encodingOf([a, b, c, d]: Uint8Array): Encoding {
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && d === 0)) return 'utf-16le';
  return (a === 0xfe && b === 0xff) || (b && a === 0 && c === 0) ? 'utf-16be' : 'utf-8';
}

export function encodeText(text: string, encoding: Encoding): Buffer {
  const bytes = Buffer.from(text, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

/** The text with its byte order mark, if it has one. It is not `valid` when some bytes had to be replaced. */
export function decode(bytes: Uint8Array): { text: string; valid: boolean } {
  const encoding = encodingOf(bytes);
  const text = new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
  return { text, valid: !text.includes(REPLACEMENT) || encodeText(text, encoding).equals(bytes) };
}

/** For the replaced byte at `offset`. No text file holds a zero byte. */
export function encodingError(name: string, text: string, offset: number): StatesplitError {
  const code = 'bad-encoding';
  if (text.includes('\0')) {
    const remedy = 'If it is encrypted, as git-crypt does, decrypt it first.';
    return new StatesplitError({ code, where: name, cause: 'The file is not text.', remedy });
  }
  const where = `${name}:${text.slice(0, offset).split('\n').length}`;
  return new StatesplitError({
    code,
    where,
    cause: 'The file is not valid UTF-8 or UTF-16.',
    remedy: 'Save it as UTF-8.',
  });
}

/** Text as an editor saved it: UTF-8 or UTF-16. A byte order mark is dropped. */
export function decodeText(bytes: Uint8Array, name: string = 'input'): string {
  const { text, valid } = decode(bytes);
  if (!valid) throw encodingError(name, text, text.indexOf(REPLACEMENT));
  return text.startsWith(BOM) ? text.slice(1) : text;
}

export function lineEndOf(text: string): '\r\n' | '\n' {
  return text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
}

/** Gives our own text the line ends of the file that it joins. */
export function withLineEnds(text: string, lineEnd: string): string {
  return text.replace(/\r?\n/g, lineEnd);
}
