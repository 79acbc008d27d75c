import type { FileBlock, HclFile } from '../hcl/ast.js';

export type SettingValue =
  string | number | boolean | readonly SettingValue[] | { readonly [key: string]: SettingValue };

/** A nested block, such as `workspaces`, is an object. */
export type Settings = Readonly<Record<string, SettingValue>>;

/** OpenTofu's state encryption. */
export interface Encryption {
  /** The `encryption` blocks of the code, overrides last. */
  readonly blocks: readonly FileBlock[];
  /** `TF_ENCRYPTION`, which is laid over them. */
  readonly environment: HclFile | undefined;
}

/** Where a root keeps its state. */
export interface Backend {
  /** `local`, `s3` and so on, or `cloud` for the `cloud` block. */
  readonly type: string;
  /** The block's arguments with partial configuration laid over them. It may hold credentials: never show it. */
  readonly settings: Settings;
  /** Absent when the root declares none. */
  readonly declared: FileBlock | undefined;
  /** Blocks that an override file replaces with `declared`. */
  readonly overridden?: readonly FileBlock[];
  /** The code of the arguments that read variables or locals, which OpenTofu allows. */
  readonly expressions?: Readonly<Record<string, string>>;
  readonly encryption?: Encryption;
  /** The state is encrypted by OpenTofu, through the code or the environment. */
  readonly encrypted?: boolean;
  /** Every workspace in which this code can have a state, where that was looked up. */
  readonly workspaces?: readonly string[];
}

export const DEFAULT_WORKSPACE = 'default';
