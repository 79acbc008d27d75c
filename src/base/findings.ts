export type Severity = 'info' | 'low' | 'medium' | 'high' | 'critical';

/** Lowest first. */
export const SEVERITIES: readonly Severity[] = ['info', 'low', 'medium', 'high', 'critical'];

/** Something that makes a state unsafe to split or to keep. It never holds an attribute value. */
export interface Finding {
  /** Stable and kebab-case, such as `secret-in-state`. */
  readonly code: string;
  readonly severity: Severity;
  /** An address, a file, a `file:line` or a backend's location. */
  readonly where: string;
  readonly message: string;
  /** Short lines that back the message: attribute paths, dependants, a lock's holder. May be empty. */
  readonly details: readonly string[];
  readonly remedy: string;
}

/** What could not be seen. It is never counted as passed. */
export interface NotChecked {
  readonly code: string;
  /** What was not checked, and why. */
  readonly message: string;
  /** How to check it. */
  readonly remedy: string;
  /** Present when it was tried and failed: what went wrong, on one or more lines. */
  readonly error?: string | undefined;
}

/** Whether a component's state will hold secrets. It holds none when both counts are zero. */
export interface ComponentSecrets {
  readonly component: string;
  /** Resource instances and outputs of its own that hold a secret. */
  readonly own: number;
  /** Secret outputs of other components that remote state copies into it. */
  readonly received: number;
}

export interface Findings {
  /** The most severe first. */
  readonly findings: readonly Finding[];
  readonly notChecked: readonly NotChecked[];
  /** In apply order. Empty when there is no state, or no split. */
  readonly secretsByComponent: readonly ComponentSecrets[];
}

export interface CheckedRoot {
  readonly name: string;
  readonly workspace: string;
  /** Absent when the root's code could not be read. */
  readonly backend?: { readonly type: string; readonly location: string } | undefined;
  /** What was looked at and is in order, as short sentences. */
  readonly passed: readonly string[];
}

/** `check --format json`. Plain data, with no attribute value. */
export interface CheckReport extends Findings {
  readonly formatVersion: 1;
  /** `fail` is a finding at or above `failOn`. `incomplete` is none, but a step that was asked for failed. */
  readonly verdict: 'pass' | 'fail' | 'incomplete';
  readonly failOn: Severity | 'never';
  readonly summary: Readonly<Record<Severity, number>>;
  readonly roots: readonly CheckedRoot[];
  /** For a folder of roots: what is in order among them. */
  readonly passed?: readonly string[];
  /** For a folder of roots with no cycle. The roots of one stage can be applied side by side. */
  readonly applyOrder?: readonly (readonly string[])[] | undefined;
  readonly findings: readonly (Finding & { readonly root: string })[];
  readonly notChecked: readonly (NotChecked & { readonly root: string })[];
}
