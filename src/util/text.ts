import { StatesplitError } from '../diagnostics/diagnostic.js';

export const BOM = '\uFEFF';

export function encodingOf(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return 'utf-8';
}

/** Text as an editor saved it: UTF-8 or UTF-16. A byte order mark is dropped unless `keepBom` is set. */
export function decodeText(bytes: Uint8Array, name: string = 'input', keepBom: boolean = false): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true, ignoreBOM: keepBom && encoding === 'utf-8' }).decode(bytes);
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

export function lineEndOf(text: string): '\r\n' | '\n' {
  return text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
}

/** Gives our own text the line ends of the file that it joins. */
export function withLineEnds(text: string, lineEnd: string): string {
  return text.replace(/\r?\n/g, lineEnd);
}
