import type { Backend } from '../terraform/backend/model.js';
import type { Engine } from '../terraform/config/engine.js';
import type { Configuration } from '../terraform/config/model.js';
import type { State } from '../terraform/state/model.js';
import type { CodeSurvey } from './graph/from-code.js';
import type { Holdings } from './graph/holdings.js';
import type { Estate } from './graph/model.js';
import type { Rules } from './rules/model.js';

/** A root module and its state, loaded. It has code, a state, or both. */
export interface Monolith {
  /** Absolute, with symbolic links resolved. */
  readonly directory: string;
  readonly name: string;
  readonly engine: Engine;
  readonly workspace: string;
  readonly backend: Backend;
  /** `--backend-config` as given, with files relative to the directory. It may hold credentials. */
  readonly backendConfig: readonly string[];
  readonly rules: Rules;
  /** The module calls that were opened. */
  readonly opened: readonly string[];
  readonly config?: Configuration | undefined;
  readonly survey?: CodeSurvey | undefined;
  readonly state?: State | undefined;
  /** Absolute. Present when `--state` named a file. */
  readonly stateFile?: string | undefined;
  readonly stateEncrypted: boolean;
  readonly holdings: Holdings;
  readonly estate: Estate;
}
