export type NoticeKind =
  | 'anchor-moved'
  | 'backend'
  | 'depends-on-dropped'
  | 'file-copied'
  | 'import'
  | 'left-out'
  | 'module-copied'
  | 'module-opened'
  | 'module-unread'
  | 'module-unpinned'
  | 'output-moved'
  | 'path'
  | 'placement'
  | 'state-mismatch'
  | 'variable';

/** Something the operator should know before signing a split. It never holds an attribute value. */
export interface Notice {
  readonly kind: NoticeKind;
  /** A warning asks for a decision or an action; `info` only informs. */
  readonly level: 'warning' | 'info';
  /** A `file:line` or an address. */
  readonly where?: string | undefined;
  readonly component?: string | undefined;
  readonly message: string;
  readonly remedy?: string | undefined;
}
