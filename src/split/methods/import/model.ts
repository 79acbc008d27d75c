import type { OutputFile } from '../../../base/output-file.js';
import type { Retirement } from './retirement.js';

/** What the import method needs beside the new roots. */
export interface Imports extends Retirement {
  /** The resources that go by script, with no keys, each with the reason. */
  readonly handedOver: ReadonlyMap<string, string>;
  /** Objects by the way they take, for each root in apply order. */
  readonly counts: readonly { readonly imported: number; readonly copied: number }[];
  /** To be put into the monolith. Paths are relative to it. */
  readonly monolithFiles: readonly OutputFile[];
  /** The monolith's files that those replace. They are deleted first, since `cp` writes through a link to a shared file. */
  readonly replaced: readonly string[];
  readonly modulesWithProviders: readonly string[];
}
