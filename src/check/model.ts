import type { Severity } from '../rules/model.js';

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
