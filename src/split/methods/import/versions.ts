import type { EngineKind } from '../../../terraform/config/engine.js';
import type { State } from '../../../terraform/state/model.js';

/** Whether the engine that last wrote or pulled the state is release 1.`minor` or later; `undefined` when it does not tell. */
export function isAtLeast({ engineVersion, writtenBy }: State, kind: EngineKind, minor: number): boolean | undefined {
  const [, foundMajor, foundMinor] = /^(\d+)\.(\d+)/.exec(engineVersion ?? '') ?? [];
  if (foundMajor === undefined || (writtenBy ?? kind) !== kind) return undefined;
  return Number(foundMajor) > 1 || (Number(foundMajor) === 1 && Number(foundMinor) >= minor);
}
