import type { Diagnostic } from '../../base/diagnostic.js';
import type { Notice } from '../../base/notice.js';
import type { OutputFile } from '../../base/output-file.js';
import type { ComponentBackend } from '../backends/model.js';
import type { Rewrite } from '../layout/rewire.js';
import type { Wire } from '../layout/wires.js';
import type { WireInput } from './connections.js';

/** How a root is run in one environment. Paths are relative to the root. */
export interface RootEnvironment {
  readonly name?: string | undefined;
  readonly backend: ComponentBackend;
  readonly varFiles: readonly string[];
  readonly backendConfig: readonly string[];
  /** Absolute: the directory of its unit, when the monolith is a Terragrunt unit. */
  readonly unit?: string | undefined;
}

/** One new root, in memory. */
export interface Root {
  readonly name: string;
  /** In the first environment. */
  readonly backend: ComponentBackend;
  /** In the order of the monolith's. */
  readonly environments: readonly RootEnvironment[];
  /** Paths are relative to the root. A copied file may lie one level above it. */
  readonly files: readonly OutputFile[];
  /** The roots that it reads from or was ordered after. */
  readonly after: readonly string[];
  readonly remoteStates: readonly { readonly name: string; readonly component: string }[];
  readonly inputs?: readonly WireInput[] | undefined;
  readonly variables: readonly string[];
  readonly secretFiles: readonly string[];
  /** The monolith's outputs that it takes over. */
  readonly outputs: readonly { readonly name: string; readonly sensitive: boolean }[];
  readonly rewrites: readonly Rewrite[];
}

/** A change that the team must apply to the monolith before its roots can be written. */
export interface Prerequisite {
  /** For the monolith's directory. */
  readonly file: OutputFile;
  readonly message: string;
  readonly remedy: string;
}

export function isOfUnit({ environments }: Root): boolean {
  return environments.some(({ unit }) => unit !== undefined);
}

export interface Roots {
  /** In apply order. */
  readonly roots: readonly Root[];
  readonly wires: readonly Wire[];
  readonly notices: readonly Notice[];
  /** A proposal can be shown in spite of these, but no root may be written. */
  readonly problems: readonly Diagnostic[];
  readonly prerequisite?: Prerequisite | undefined;
}
