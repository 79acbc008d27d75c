import { isUtf8 } from 'node:buffer';
import { decode, encodingOf } from '../../base/text.js';

/** The bytes as UTF-8 with no byte-order mark, copied only when they were UTF-16; `undefined` if they are neither. */
export function asUtf8(input: Uint8Array): Buffer | undefined {
  let text = Buffer.from(input.buffer, input.byteOffset, input.byteLength);
  if (encodingOf(text) !== 'utf-8') {
    const decoded = decode(text.subarray(0, text.length - (text.length % 2)));
    if (!decoded.valid) return undefined;
    text = Buffer.from(decoded.text);
  }
  while (text[0] === 0xef && text[1] === 0xbb && text[2] === 0xbf) text = text.subarray(3);
  return isUtf8(text) || isCutInsideCharacter(text) ? text : undefined;
}

/** Such a file is better reported as cut short than as wrongly encoded. */
function isCutInsideCharacter(text: Buffer): boolean {
  return [1, 2, 3].some((lost) => (text.at(-lost) ?? 0) >= 0xc2 && isUtf8(text.subarray(0, -lost)));
}
