import type { Engine } from '../terraform/config/engine.js';
import type { Configuration } from '../terraform/config/model.js';
import type { Environment } from './environment.js';
import type { CodeSurvey } from './graph/from-code.js';
import type { Holdings } from './graph/holdings.js';
import type { Estate } from './graph/model.js';
import type { Rules } from './rules/model.js';

/** A root module and its states, loaded. It has code, a state, or both. */
export interface Monolith {
  /** Absolute, with symbolic links resolved. */
  readonly directory: string;
  readonly name: string;
  readonly engine: Engine;
  readonly environments: readonly [Environment, ...Environment[]];
  readonly rules: Rules;
  /** The module calls that were opened. */
  readonly opened: readonly string[];
  readonly config?: Configuration | undefined;
  readonly survey?: CodeSurvey | undefined;
  /** The objects of all its states together. */
  readonly holdings: Holdings;
  readonly estate: Estate;
}
