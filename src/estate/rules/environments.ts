import { type Diagnostic, StatesplitError } from '../../base/diagnostic.js';
import { didYouMean } from '../../base/suggest.js';
import { oneOf } from './names.js';

/** All of them, or the one that `--env` names. `source` says what lists them, such as "The rules file". */
export function chooseEnvironments<T extends { readonly name: string }>(
  all: readonly T[],
  wanted: string | undefined,
  source: string,
): T[] {
  const chosen = all.filter(({ name }) => wanted === undefined || name === wanted);
  if (wanted === undefined || chosen.length > 0) return chosen;
  const names = all.map(({ name }) => name);
  throw new StatesplitError({
    code: 'env-unknown',
    where: `--env ${wanted}`,
    cause: `${source} has no ${names.length > 0 ? 'such environment' : 'environments'}.`,
    remedy:
      names.length > 0
        ? `${didYouMean(wanted, names)}Use ${oneOf(names)}.`
        : 'Leave the flag out, or list them under `environments` in the rules.',
  });
}

/** What an environment is run with. Paths are relative to the monolith. */
export interface EnvironmentInputs {
  readonly name: string;
  readonly workspace: string;
  readonly varFiles: readonly string[];
  readonly backendConfig: readonly string[];
}

/** The flags that say which state or which values. */
export interface GivenInputs {
  readonly workspace?: string | undefined;
  readonly varFiles: readonly string[];
  readonly backendConfig: readonly string[];
  readonly hasStateFile: boolean;
}

/** The flags apply to every chosen environment, so none may bring in what is another's. */
export function mixedInputs(
  all: readonly EnvironmentInputs[],
  chosen: readonly EnvironmentInputs[],
  given: GivenInputs,
): Diagnostic[] {
  const mixed = (where: string, cause: string, remedy: string): Diagnostic[] => [
    { code: 'environments-mixed', where, cause, remedy },
  ];
  const foreign = (flag: string, key: 'varFiles' | 'backendConfig'): Diagnostic[] =>
    given[key].flatMap((item) => {
      const owner = all.find((one) => one[key].includes(item));
      const stranger = chosen.find((one) => !one[key].includes(item));
      if (!owner || !stranger) return [];
      const cause = `This belongs to the environment ${owner.name}, and would be used for ${stranger.name}.`;
      return mixed(
        `${flag} ${item.replace(/=.*/s, '=...')}`,
        cause,
        `Leave it out: --env ${owner.name} brings its own.`,
      );
    });
  const elsewhere = given.workspace && chosen.find(({ workspace }) => workspace !== given.workspace);
  const names = oneOf(all.map(({ name }) => name));
  return [
    ...foreign('--var-file', 'varFiles'),
    ...foreign('--backend-config', 'backendConfig'),
    ...(elsewhere
      ? mixed(
          `--workspace ${given.workspace}`,
          `The environment ${elsewhere.name} is in the workspace ${elsewhere.workspace}.`,
          `Leave it out, and choose with --env ${names}.`,
        )
      : []),
    ...(given.hasStateFile && chosen.length > 1
      ? mixed('--state', 'Each environment has a state of its own.', `Say whose this is with --env ${names}.`)
      : []),
  ];
}

/** Says in which environment a step failed. */
export async function inEnvironment<T>(name: string | undefined, step: () => T | Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (error) {
    if (name === undefined || !(error instanceof StatesplitError)) throw error;
    throw new StatesplitError(
      error.diagnostics.map((one) => ({ ...one, where: `environment ${name}${one.where ? `, ${one.where}` : ''}` })),
    );
  }
}
