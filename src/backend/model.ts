import type { FileBlock } from '../hcl/ast.js';
import type { SettingValue } from '../rules/model.js';

/** Where a root keeps its state. */
export interface Backend {
  /** `local`, `s3` and so on, or `cloud` for the `cloud` block. */
  readonly type: string;
  /** The block's arguments with partial configuration laid over them. It may hold credentials: never show it. */
  readonly settings: Readonly<Record<string, SettingValue>>;
  /** Absent when the root declares none. */
  readonly declared: FileBlock | undefined;
}
