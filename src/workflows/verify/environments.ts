import { join } from 'node:path';
import { StatesplitError } from '../../base/diagnostic.js';
import { inEnvironment } from '../../estate/rules/environments.js';
import { withScratch } from '../../io/engine/scratch.js';
import type { Verdict } from './model.js';

const MIGRATED = {
  migrated: true,
  passed: true,
  allowsExisting: false,
  roots: [],
  outputs: undefined,
  mismatches: [],
  notCovered: [],
};

interface Verification extends Pick<Verdict, 'environment' | 'method' | 'engine'> {
  /** `cache` is a directory for providers, which the environments share. */
  verify(cache: string): Promise<Verdict>;
}

/** Verifies one environment after another. `out` is absolute. */
export function verifyEnvironments(out: string, all: readonly Verification[]): Promise<Verdict[]> {
  // Providers are programs, and the system's temporary directory may forbid running any.
  return withScratch(
    async (cache) => {
      const verdicts: Verdict[] = [];
      for (const { verify, ...one } of all) {
        try {
          verdicts.push(await inEnvironment(one.environment, () => verify(cache)));
        } catch (error) {
          // Environments are migrated one at a time, and those that still wait must stay verifiable.
          const isMigrated = error instanceof StatesplitError && error.diagnostics[0]?.code === 'state-already-split';
          if (!isMigrated || verdicts.filter(({ migrated }) => migrated).length === all.length - 1) throw error;
          verdicts.push({ ...MIGRATED, ...one });
        }
      }
      return verdicts;
    },
    join(out, '.verify-'),
  );
}
