import type { Backend } from '../backend/model.js';
import type { Configuration } from '../config/model.js';
import type { State } from '../state/model.js';

/** A root under check: the monolith, or one of the new roots. */
export interface Subject {
  readonly engine: 'terraform' | 'tofu';
  readonly workspace: string;
  readonly backend: Backend;
  readonly config: Configuration | undefined;
  readonly state: State | undefined;
}
