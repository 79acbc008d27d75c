import { RecentStrings } from './recent-strings.js';

/** Offsets into a file's bytes. `end` is exclusive. */
export interface ByteSpan {
  readonly start: number;
  readonly end: number;
}

export const MAX_NESTING = 500;
/** Half of the longest string that Node can hold. */
export const MAX_VALUE_BYTES = 256 * 1024 * 1024;

/** Says where the text went wrong and never what it holds, since any byte may be part of a secret. */
export class JsonFault extends Error {
  constructor(
    readonly kind: 'syntax' | 'truncated' | 'too-deep' | 'too-long' | 'shape',
    readonly offset: number,
    detail: string,
  ) {
    super(detail);
  }
}

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const END = -1;

function byteSet(characters: string): Uint8Array {
  const set = new Uint8Array(256);
  for (const character of characters) set[character.charCodeAt(0)] = 1;
  return set;
}

const SPACE = byteSet(' \n\r\t');
const DIGIT = byteSet('0123456789');
const HEX = byteSet('0123456789abcdefABCDEF');
const ESCAPED = byteSet('"\\/bfnrt');
const ENDS_PLAIN_TEXT = byteSet('"\\').fill(1, 0, 0x20);
const WORDS: Readonly<Record<number, string>> = { 102: 'false', 110: 'null', 116: 'true' };

/** The value in a span that a cursor has already checked. */
export function parseSpan(bytes: Buffer, { start, end }: ByteSpan): unknown {
  return JSON.parse(bytes.toString('utf8', start, end));
}

/** Walks UTF-8 JSON in place. What it skips is fully checked, but nothing is built from it. */
export class JsonCursor {
  /** Bytes of white space passed so far. */
  layoutBytes: number = 0;
  private readonly closers: number[] = [];
  private readonly strings: RecentStrings = new RecentStrings();

  constructor(
    readonly bytes: Buffer,
    private position: number = 0,
  ) {}

  /** The offset of the next token. */
  offset(): number {
    this.peek();
    return this.position;
  }

  /** The offset just after the last token. */
  passed(): number {
    return this.position;
  }

  expectEnd(): void {
    if (this.peek() !== END) throw this.fault('the end of the file');
  }

  /** Calls `visit` at each member's value, which it must consume. `null` counts as empty. */
  members(what: string, visit: (key: string) => void): void {
    if (!this.enter(OPEN_OBJECT, `${what} is not an object`)) return;
    do {
      const key = this.string('a key');
      this.expectColon();
      visit(key);
    } while (this.hasMore());
  }

  /** Calls `visit` at each item, which it must consume. `null` counts as empty. */
  items(what: string, visit: () => void): void {
    if (!this.enter(OPEN_ARRAY, `${what} is not a list`)) return;
    do visit();
    while (this.hasMore());
  }

  /** The next value, which must be a string. `null` counts as empty. */
  text(what: string): string {
    if (this.peek() === QUOTE) return this.string(what);
    const start = this.position;
    if (this.value() !== null) throw new JsonFault('shape', start, `${what} is not a string`);
    return '';
  }

  value(): unknown {
    return parseSpan(this.bytes, this.span());
  }

  /** Skips a value that may be parsed later. */
  span(): ByteSpan {
    const start = this.offset();
    this.skip();
    this.checkLength(start);
    return { start, end: this.position };
  }

  skip(): void {
    const floor = this.closers.length;
    for (;;) {
      const first = this.peek();
      let inside = false;
      if (first === QUOTE) this.skipString();
      else if (first === OPEN_OBJECT || first === OPEN_ARRAY) inside = this.open(first);
      else this.skipScalar(first);
      while (!inside) {
        if (this.closers.length === floor) return;
        inside = this.hasMore();
      }
      if (this.closers[this.closers.length - 1] === CLOSE_OBJECT) {
        if (this.peek() !== QUOTE) throw this.fault('a key');
        this.skipString();
        this.expectColon();
      }
    }
  }

  private peek(): number {
    const { bytes } = this;
    let at = this.position;
    while (at < bytes.length && SPACE[bytes[at] as number] === 1) at++;
    this.layoutBytes += at - this.position;
    this.position = at;
    return at < bytes.length ? (bytes[at] as number) : END;
  }

  private enter(opener: number, complaint: string): boolean {
    if (this.peek() === opener) return this.open(opener);
    const start = this.position;
    this.skip();
    if (WORDS[this.bytes[start] ?? 0] !== 'null') throw new JsonFault('shape', start, complaint);
    return false;
  }

  /** False when the object or list is empty, and so already closed. */
  private open(opener: number): boolean {
    if (this.closers.length >= MAX_NESTING) throw new JsonFault('too-deep', this.position, '');
    const closer = opener === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_ARRAY;
    this.position++;
    const empty = this.peek() === closer;
    if (empty) this.position++;
    else this.closers.push(closer);
    return !empty;
  }

  private hasMore(): boolean {
    const next = this.peek();
    if (next !== COMMA && next !== this.closers.pop()) throw this.fault('a comma or a closing bracket');
    this.position++;
    return next === COMMA;
  }

  private expectColon(): void {
    if (this.peek() !== COLON) throw this.fault('a colon');
    this.position++;
  }

  private string(what: string): string {
    if (this.peek() !== QUOTE) throw this.fault(what);
    const start = this.position;
    const escaped = this.skipString();
    this.checkLength(start);
    if (escaped) return parseSpan(this.bytes, { start, end: this.position }) as string;
    return this.strings.decode(this.bytes, start + 1, this.position - 1);
  }

  /** True when the string holds an escape. */
  private skipString(): boolean {
    const { bytes } = this;
    for (let escaped = false; ; escaped = true) {
      let at = this.position + 1;
      while (at < bytes.length && ENDS_PLAIN_TEXT[bytes[at] as number] === 0) at++;
      this.position = at;
      if (bytes[at] !== QUOTE && bytes[at] !== BACKSLASH) throw this.fault('the end of a string');
      this.position++;
      if (bytes[at] === QUOTE) return escaped;
      if (bytes[this.position] !== 0x75) this.expectOneOf(ESCAPED, 'an escape');
      else {
        for (let digit = 0; digit < 4; digit++) {
          this.position++;
          this.expectOneOf(HEX, 'a hexadecimal digit');
        }
      }
    }
  }

  private skipScalar(first: number): void {
    const { bytes } = this;
    const word = first > 0x39 ? WORDS[first] : undefined;
    if (word !== undefined) {
      for (let index = 0; index < word.length; index++, this.position++) {
        if (bytes[this.position] !== word.charCodeAt(index)) throw this.fault('a value');
      }
      return;
    }
    if (first === 0x2d) this.position++;
    if (bytes[this.position] === 0x30) this.position++;
    else this.skipDigits();
    if (bytes[this.position] === 0x2e) {
      this.position++;
      this.skipDigits();
    }
    if (bytes[this.position] === 0x65 || bytes[this.position] === 0x45) {
      this.position++;
      if (bytes[this.position] === 0x2b || bytes[this.position] === 0x2d) this.position++;
      this.skipDigits();
    }
  }

  private skipDigits(): void {
    this.expectOneOf(DIGIT, 'a value');
    while (DIGIT[this.bytes[this.position] ?? 0] === 1) this.position++;
  }

  private expectOneOf(set: Uint8Array, what: string): void {
    if (set[this.bytes[this.position] ?? 0] !== 1) throw this.fault(what);
  }

  private checkLength(start: number): void {
    if (this.position - start > MAX_VALUE_BYTES) throw new JsonFault('too-long', start, '');
  }

  private fault(expected: string): JsonFault {
    return new JsonFault(this.position >= this.bytes.length ? 'truncated' : 'syntax', this.position, expected);
  }
}
