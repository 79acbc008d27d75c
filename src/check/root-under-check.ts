import type { Backend } from '../terraform/backend/model.js';
import type { EngineKind } from '../terraform/config/engine.js';
import type { Configuration } from '../terraform/config/model.js';
import type { State } from '../terraform/state/model.js';

/** A root under check: the monolith, or one of the new roots. */
export interface RootUnderCheck {
  readonly engine: EngineKind;
  readonly workspace: string;
  readonly backend: Backend;
  readonly config: Configuration | undefined;
  readonly state: State | undefined;
}
