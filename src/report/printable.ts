/** Control characters, line separators, halves of surrogate pairs, and the marks that reorder text on screen. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Spells out as `\u001b` whatever would act on a terminal, start a line or make a name look like another. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** For prose and code, where a line break is layout and not part of a name. */
export function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, (space) => (/[\r\n\t]/.test(space) ? ' ' : space)));
}
