/** One of the roots that replace the monolith. Paths start at the top of the repository. */
export interface NewRoot {
  readonly name: string;
  readonly path: string;
  /** The roots that are applied before it, by name. */
  readonly dependsOn: readonly string[];
  /** 0 for a root that depends on none, 1 for one that depends only on those, and so on. */
  readonly generation: number;
  /** Relative to the root. */
  readonly files: readonly string[];
  /** The modules and files outside its directory that it reads. A directory ends in a slash. */
  readonly uses: readonly string[];
}

/** Something that `finish` could not do safely. */
export interface LeftToDo {
  /** A path from the top of the repository, with a line where there is one. */
  readonly where: string;
  readonly message: string;
}

/** A file's new text, or what a person has to do to it. */
export interface Rewritten {
  readonly text: string;
  readonly left: readonly LeftToDo[];
}
