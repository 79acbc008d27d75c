import { isUtf8 } from 'node:buffer';
import { StatesplitError } from './diagnostic.js';

export const BOM = '\uFEFF';

export function encodingOf(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return 'utf-8';
}

/** Text as an editor saved it: UTF-8 or UTF-16. A byte order mark is dropped. */
export function decodeText(bytes: Uint8Array, name: string = 'input'): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const lenient = new TextDecoder(encoding).decode(bytes);
    throw new StatesplitError({
      code: 'bad-encoding',
      where: `${name}:${lenient.slice(0, lenient.indexOf('\uFFFD')).split('\n').length}`,
      cause: `The file is not valid ${encoding.toUpperCase()}.`,
      remedy: 'Save it as UTF-8.',
    });
  }
}

/**
 * HCL keeps its byte order mark. The engine accepts any byte in a comment, so a stray one from an older
 * encoding is read as Latin-1, and all that is UTF-8 stays so.
 */
export function decodeCode(bytes: Uint8Array, name: string): string {
  if (encodingOf(bytes) !== 'utf-8') return decodeText(bytes, name);
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (isUtf8(buffer)) return buffer.toString();
  return buffer.toString('latin1').replace(/[\xc2-\xf4][\x80-\xbf]{1,3}/g, (run) => {
    const sequence = Buffer.from(run, 'latin1');
    return isUtf8(sequence) ? sequence.toString() : run;
  });
}

export function lineEndOf(text: string): '\r\n' | '\n' {
  return text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
}

/** Gives our own text the line ends of the file that it joins. */
export function withLineEnds(text: string, lineEnd: string): string {
  return text.replace(/\r?\n/g, lineEnd);
}
