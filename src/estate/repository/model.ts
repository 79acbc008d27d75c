import type { Diagnostic } from '../../base/diagnostic.js';
import type { Backend } from '../../terraform/backend/model.js';
import type { Configuration } from '../../terraform/config/model.js';
import type { FileBlock, HclFile, Span } from '../../terraform/hcl/ast.js';
import type { ValueReference } from '../../terraform/references/references.js';

/** One root module or Terragrunt unit of a repository. */
export interface RootCode {
  /** From the folder that was searched, with forward slashes. It names the root in messages. */
  readonly path: string;
  /** Absolute. */
  readonly directory: string;
  /** Absent for a Terragrunt unit whose module is not on disk. */
  readonly config: Configuration | undefined;
  /** Its backend as written, then as each of its files of partial configuration would complete it. */
  readonly backends: readonly Backend[];
  /** Its terragrunt.hcl. */
  readonly unit: HclFile | undefined;
}

/** A place in the code that reads one output of another root. */
export interface OutputUse {
  readonly output: string;
  readonly file: HclFile;
  /** From the start of the reference to the end of the output's name. Absent where no such text exists, as in `lookup`. */
  readonly span: Span | undefined;
  /** It may start at a local that stands for the block or its outputs. */
  readonly reference: ValueReference;
  /** `try`, `lookup` or `defaults` lets the output be missing. */
  readonly optional: boolean;
}

/** A block by which a root reads another's state, or is ordered after it. */
export interface StateRead {
  /** `order` reads nothing: it is Terragrunt's `dependencies`, or a `depends_on` that a split had to drop. */
  readonly kind: 'remote-state' | 'dependency' | 'order';
  readonly reader: RootCode;
  /** `data.terraform_remote_state.network`, or `dependency.network`. */
  readonly address: string;
  /** The call, such as `module.app`, when the block lies in a child module. */
  readonly module: string | undefined;
  readonly declared: FileBlock;
  /** What it names, for people: a state's location with `*` for what is computed, or a path. */
  readonly target: string;
  /** The roots that it may mean, the nearest first. Empty when it means none of them. */
  readonly candidates: readonly RootCode[];
  /** The root that it means, where the code leaves no doubt. */
  readonly producer: RootCode | undefined;
  readonly uses: readonly OutputUse[];
  /** References that take the outputs as a whole, or by a computed name. Any output may be read there. */
  readonly wholeUses: readonly ValueReference[];
}

/** The roots under one folder and the wires among them, from code alone. */
export interface Repository {
  /** Sorted by path. */
  readonly roots: readonly RootCode[];
  readonly reads: readonly StateRead[];
}

/** A directory whose code could not be read, so that its wires are unknown. */
export interface UnreadRoot {
  readonly path: string;
  readonly problems: readonly Diagnostic[];
}
