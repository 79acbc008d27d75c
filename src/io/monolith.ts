import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { required } from '../base/collections.js';
import { StatesplitError, throwIfAny } from '../base/diagnostic.js';
import { pathBetween } from '../base/paths.js';
import { type Environment, sharedStates } from '../estate/environment.js';
import { environmentNotices, unlistedEnvironments } from '../estate/environment-notices.js';
import type { Monolith } from '../estate/monolith.js';
import { inEnvironment } from '../estate/rules/environments.js';
import { survey } from '../estate/survey.js';
import { COMMAND_LINE_VALUES } from '../terraform/config/value-files.js';
import {
  engineFor,
  environmentOf,
  findStateOf,
  type LoadedRoot,
  type LoadedRoots,
  type LoadOptions,
  loadRoots,
} from './root.js';
import type { FoundState } from './state.js';
import { withWorkspaces } from './workspaces.js';

/** The first half of loading. A state file may stand in for the directory, so the options come back completed. */
export async function openMonolith(given: LoadOptions): Promise<{ options: LoadOptions; roots: LoadedRoots }> {
  const isStateFile =
    given.state === undefined && statSync(given.directory ?? '.', { throwIfNoEntry: false })?.isFile();
  const options =
    isStateFile && given.directory ? { ...given, directory: dirname(given.directory), state: given.directory } : given;
  const roots = await loadRoots(options);
  const [{ directory, config }] = roots;
  if (
    !config &&
    (options.state === false || (options.state === undefined && !existsSync(join(directory, 'terraform.tfstate'))))
  ) {
    const remedy = 'Name the directory of the root module, or give a state alone with --state FILE.';
    throw new StatesplitError({
      code: 'no-code',
      where: options.directory ?? '.',
      cause: 'There are no .tf files here, and no state.',
      remedy,
    });
  }
  return { options, roots };
}

/** `found` has each environment's state, in the order of `roots`. */
export function monolithOf(
  roots: LoadedRoots,
  found: readonly (FoundState | undefined)[],
  options: LoadOptions,
): Monolith {
  const [{ rules, whole, unit }] = roots;
  const directory = unit ? (unit.sourceDirectory ?? unit.directory) : roots[0].directory;
  const { holdingsOfEach, ...surveyed } = survey({ ...whole, states: found.map((one) => one?.state), rules });
  const withHoldings = (root: LoadedRoot, at: number): Environment => {
    const environment = environmentOf(root, found[at]);
    return {
      ...environment,
      unit: root.unit,
      varFiles: environment.varFiles.map((path) =>
        path === COMMAND_LINE_VALUES || !unit ? path : pathBetween(directory, resolve(root.directory, path)),
      ),
      stateFile: options.state || !root.config ? found[at]?.file : undefined,
      holdings: required(holdingsOfEach[at], 'holdings'),
    };
  };
  const first = withHoldings(roots[0], 0);
  const environments = [first, ...roots.slice(1).map((root, at) => withHoldings(root, at + 1))] as const;
  throwIfAny(sharedStates(environments));
  const name = basename(whole.config || !first.stateFile ? directory : first.stateFile);
  const notices = [
    ...(whole.config && !unit ? environmentNotices(whole.config, environments, rules) : []),
    ...surveyed.estate.notices,
  ];
  const engine = engineFor(roots[0], found[0], options);
  return { directory, name, rules, environments, engine, ...surveyed, estate: { ...surveyed.estate, notices } };
}

function stateIn(root: LoadedRoot, stateFlag: string | undefined): Promise<FoundState> {
  const { environment, config, backend } = root;
  return inEnvironment(environment, () => findStateOf(root, stateFlag)).catch((error: unknown) => {
    if (environment !== undefined || stateFlag !== undefined || !config || !(error instanceof StatesplitError))
      throw error;
    throw new StatesplitError([...error.diagnostics, ...unlistedEnvironments(config, backend)]);
  });
}

/** Reads a root module, its states and its rules, and works out its units and edges. Changes nothing. */
export async function loadMonolith(given: LoadOptions = {}): Promise<Monolith> {
  const { options, roots } = await openMonolith(given);
  const { state } = options;
  const found: (FoundState | undefined)[] = [];
  for (const root of roots) found.push(state === false ? undefined : await stateIn(root, state));
  const [first, ...others] = roots;
  return monolithOf([state === undefined ? await withWorkspaces(first) : first, ...others], found, options);
}
