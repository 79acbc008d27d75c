import { isUtf8, transcode } from 'node:buffer';
import { encodingOf } from '../../base/text.js';

/** The bytes as UTF-8 with no byte-order mark, copied only when they were UTF-16; `undefined` if they are neither. */
export function asUtf8(input: Uint8Array): Buffer | undefined {
  const bytes = Buffer.from(input.buffer, input.byteOffset, input.byteLength);
  const encoding = encodingOf(bytes);
  let text = encoding === 'utf-8' ? bytes : fromUtf16(bytes, encoding === 'utf-16be');
  while (text?.[0] === 0xef && text[1] === 0xbb && text[2] === 0xbf) text = text.subarray(3);
  return text && (isUtf8(text) || isCutInsideCharacter(text)) ? text : undefined;
}

function fromUtf16(bytes: Buffer, bigEndian: boolean): Buffer | undefined {
  const whole = bytes.subarray(0, bytes.length - (bytes.length % 2));
  try {
    return transcode(bigEndian ? Buffer.from(whole).swap16() : whole, 'utf16le', 'utf8');
  } catch {
    return undefined;
  }
}

/** Such a file is better reported as cut short than as wrongly encoded. */
function isCutInsideCharacter(text: Buffer): boolean {
  return [1, 2, 3].some((lost) => (text.at(-lost) ?? 0) >= 0xc2 && isUtf8(text.subarray(0, -lost)));
}
