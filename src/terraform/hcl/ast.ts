/** Offsets into a file's text, in UTF-16 units. `end` is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface HclFile {
  /** As shown to the user: relative to the monolith, with forward slashes. */
  readonly path: string;
  readonly text: string;
  readonly syntax: 'native' | 'json';
  readonly body: Body;
  readonly comments: readonly Span[];
  /** For a file that a refactoring edited: the line of the user's file that each line came from. */
  readonly sourceLines?: readonly number[] | undefined;
}

/** For a block's body, the span includes both braces. */
export interface Body extends Span {
  readonly attributes: readonly Attribute[];
  readonly blocks: readonly Block[];
}

export interface Attribute extends Span {
  readonly name: string;
  readonly value: Expression;
}

/** In JSON syntax a block spans only its body, and nested blocks that the language does not define are attributes. */
export interface Block extends Span {
  readonly type: string;
  readonly labels: readonly string[];
  readonly labelSpans: readonly Span[];
  readonly body: Body;
}

/** `true`, `false`, `null`, a number, or a string with no interpolation. */
export interface Literal extends Span {
  readonly kind: 'literal';
  readonly value: string | number | boolean | null;
}

/** A string or heredoc. Its text parts are literals; `%{if}` is a conditional and `%{for}` a `for`. */
export interface Template extends Span {
  readonly kind: 'template';
  readonly parts: readonly Expression[];
  /** `"${x}"` alone has the value of `x`, whatever its type. */
  readonly unwraps: boolean;
}

export interface Variable extends Span {
  readonly kind: 'variable';
  readonly name: string;
}

export type Step =
  | (Span & { readonly kind: 'attribute'; readonly name: string })
  | (Span & { readonly kind: 'index'; readonly key: Expression; readonly legacy: boolean })
  | (Span & { readonly kind: 'splat'; readonly legacy: boolean });

/** An expression followed by `.name`, `[key]`, `[*]` or `.*` steps, kept flat. */
export interface Traversal extends Span {
  readonly kind: 'traversal';
  readonly base: Expression;
  readonly steps: readonly Step[];
}

export interface Call extends Span {
  readonly kind: 'call';
  /** With its namespace, as in `provider::aws::arn_parse`. */
  readonly name: string;
  readonly args: readonly Expression[];
  readonly expandsLast: boolean;
}

export interface Tuple extends Span {
  readonly kind: 'tuple';
  readonly items: readonly Expression[];
}

/** A bare name as a key is a string literal. */
export interface ObjectEntry extends Span {
  readonly key: Expression;
  readonly value: Expression;
}

export interface ObjectLiteral extends Span {
  readonly kind: 'object';
  readonly entries: readonly ObjectEntry[];
}

export interface For extends Span {
  readonly kind: 'for';
  readonly keyName: string | undefined;
  readonly valueName: string;
  readonly collection: Expression;
  /** Present when the result is an object. */
  readonly key: Expression | undefined;
  readonly value: Expression;
  readonly condition: Expression | undefined;
  readonly groups: boolean;
}

export interface Conditional extends Span {
  readonly kind: 'conditional';
  readonly condition: Expression;
  readonly whenTrue: Expression;
  readonly whenFalse: Expression;
}

/** One operand for `!` and `-`; otherwise a flat run `a + b * c`, with precedence left unresolved. */
export interface Operation extends Span {
  readonly kind: 'operation';
  readonly operators: readonly string[];
  readonly operands: readonly Expression[];
}

export interface Parentheses extends Span {
  readonly kind: 'parentheses';
  readonly inner: Expression;
}

export type Expression =
  | Literal
  | Template
  | Variable
  | Traversal
  | Call
  | Tuple
  | ObjectLiteral
  | For
  | Conditional
  | Operation
  | Parentheses;

/** A block with the file that its spans point into. */
export interface FileBlock {
  readonly file: HclFile;
  readonly block: Block;
}
