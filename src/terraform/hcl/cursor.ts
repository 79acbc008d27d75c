import { StatesplitError } from '../../base/diagnostic.js';
import type { Span } from './ast.js';
import { whereIs } from './position.js';

/** Real configurations nest about ten deep. The limit keeps every recursive walk inside the stack. */
const MAX_NESTING = 200;

const IDENTIFIER = /[\p{ID_Start}_][\p{ID_Continue}-]*/uy;

/** Pasted from a web page or a terminal, and hard to find by eye. */
const INVISIBLE = /(?![ \t\r\n])[\p{Z}\p{Cc}\p{Cf}]/u;

export function isIdentifier(text: string): boolean {
  IDENTIFIER.lastIndex = 0;
  return IDENTIFIER.exec(text)?.[0] === text;
}

/** A position in a text being parsed. Its errors never quote the text, which may be a secret. */
export class Cursor {
  position: number = 0;
  /** Inside brackets and interpolations a line break is only white space. */
  spansLines: boolean = false;
  readonly comments: Span[] = [];
  readonly text: string;
  private readonly locate: (offset: number) => string;
  private depth: number = 0;

  constructor(path: string, text: string, locate?: (offset: number) => string) {
    this.text = text;
    this.locate = locate ?? ((start: number): string => whereIs({ path, text }, { start }));
  }

  get atEnd(): boolean {
    return this.position >= this.text.length;
  }

  fail(cause: string, remedy: string, offset: number = this.position): never {
    const unseen = INVISIBLE.exec(this.text[offset] ?? '')?.[0]
      .charCodeAt(0)
      .toString(16)
      .toUpperCase()
      .padStart(4, '0');
    const fault = unseen
      ? { cause: `There is an invisible character here (U+${unseen}).`, remedy: 'Delete it, or type a plain space.' }
      : { cause, remedy };
    throw new StatesplitError({ code: 'syntax', where: this.locate(offset), ...fault });
  }

  sees(token: string): boolean {
    return this.text[this.position] === token[0] && (token.length === 1 || this.text.startsWith(token, this.position));
  }

  /** Consumes a sticky pattern at the very position, skipping nothing. */
  match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.position;
    if (!pattern.test(this.text)) return undefined;
    const start = this.position;
    this.position = pattern.lastIndex;
    return this.text.slice(start, this.position);
  }

  /** Skips blanks and comments, and returns the next character, or nothing at the end. */
  peek(acrossLines: boolean = this.spansLines): string {
    for (;;) {
      const character = this.text[this.position] ?? '';
      if (character === ' ' || character === '\t') this.position++;
      else if (character === '\n' || (character === '\r' && this.sees('\r\n'))) {
        if (!acrossLines) return '\n';
        this.position++;
      } else if (character === '#' || (character === '/' && (this.sees('//') || this.sees('/*')))) this.skipComment();
      else return character;
    }
  }

  accept(token: string): boolean {
    this.peek();
    if (!this.sees(token)) return false;
    this.position += token.length;
    return true;
  }

  expect(token: string, purpose: string): void {
    if (this.accept(token)) return;
    this.fail(
      `Expected "${token}" ${purpose}.`,
      'Look for a missing comma, bracket or quote on this line or above it.',
    );
  }

  identifier(): string | undefined {
    this.peek();
    return this.match(IDENTIFIER);
  }

  expectIdentifier(what: string): string {
    return this.identifier() ?? this.fail(`Expected ${what}.`, 'A name starts with a letter or an underscore.');
  }

  acceptKeyword(keyword: string): boolean {
    this.peek();
    if (!this.sees(keyword)) return false;
    const start = this.position;
    if (this.identifier() === keyword) return true;
    this.position = start;
    return false;
  }

  nested<T>(spansLines: boolean, parse: () => T): T {
    if (++this.depth > MAX_NESTING) {
      this.fail(`The code nests more than ${MAX_NESTING} levels deep.`, 'Move the inner parts into locals.');
    }
    const outer = this.spansLines;
    this.spansLines = spansLines;
    const result = parse();
    this.spansLines = outer;
    this.depth--;
    return result;
  }

  private skipComment(): void {
    const start = this.position;
    if (this.sees('/*')) {
      const close = this.text.indexOf('*/', start + 2);
      if (close < 0) this.fail('This comment never ends.', 'Close it with */.');
      this.position = close + 2;
    } else {
      const lineEnd = this.text.indexOf('\n', start);
      this.position = lineEnd < 0 ? this.text.length : lineEnd - (this.text[lineEnd - 1] === '\r' ? 1 : 0);
    }
    this.comments.push({ start, end: this.position });
  }
}
