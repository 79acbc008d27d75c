import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { StatesplitError } from '../../base/diagnostic.js';
import type { CheckReport } from '../../base/findings.js';
import { assembleReport } from '../../check/assemble.js';
import type { LoadOptions } from '../../io/monolith.js';
import { checkMonolith } from './check-monolith.js';
import type { CheckDepth } from './check-root.js';
import { checkSplit } from './check-split.js';

/** Checks a root module, a state file, or all the roots of a generated split. */
export async function check(
  options: LoadOptions,
  depth: CheckDepth,
  failOn: CheckReport['failOn'],
): Promise<CheckReport> {
  const { directory = '.', state } = options;
  if (state !== undefined && (depth.drift || depth.probeLock)) {
    throw new StatesplitError({
      code: 'needs-backend',
      where: depth.drift ? '--drift' : '--probe-lock',
      cause: `It works on the state in the backend, and ${state === false ? '--no-state' : '--state'} leaves the backend alone.`,
      remedy: 'Leave one of the two flags out.',
    });
  }
  if (!existsSync(join(directory, 'migration', 'migration.json'))) {
    return assembleReport(await checkMonolith(options, depth), failOn);
  }
  if (state !== undefined) {
    throw new StatesplitError({
      code: 'state-of-split',
      where: state === false ? '--no-state' : '--state',
      cause: `${directory} is a generated split, and each of its roots has a state of its own.`,
      remedy: 'Leave the flag out, or name one of the roots.',
    });
  }
  return assembleReport(await checkSplit(directory, options, depth), failOn);
}
