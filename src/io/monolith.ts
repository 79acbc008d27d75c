import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { required } from '../base/collections.js';
import { type Diagnostic, StatesplitError, throwIfAny } from '../base/diagnostic.js';
import { pathBetween } from '../base/paths.js';
import { type Environment, sharedStates } from '../estate/environment.js';
import { environmentNotices, unlistedEnvironments } from '../estate/environment-notices.js';
import type { Monolith } from '../estate/monolith.js';
import { type EnvironmentInputs, inEnvironment } from '../estate/rules/environments.js';
import { type RuleFlags, withFlags } from '../estate/rules/flags.js';
import type { Rules } from '../estate/rules/model.js';
import { survey } from '../estate/survey.js';
import { workspaceAfterInit } from '../terraform/backend/hosted.js';
import type { Backend } from '../terraform/backend/model.js';
import { readBackend } from '../terraform/backend/read.js';
import type { Engine } from '../terraform/config/engine.js';
import { readHcl } from '../terraform/config/files.js';
import { type ConfigurationInputs, loadConfiguration } from '../terraform/config/load.js';
import type { Configuration } from '../terraform/config/model.js';
import { type Assignment, COMMAND_LINE_VALUES } from '../terraform/config/value-files.js';
import { rootResolver } from '../terraform/config/values.js';
import { findEngine } from './engine/find.js';
import { installedSchemas } from './engine/schemas.js';
import { dataDirectory, findWorkspace } from './engine/workspace.js';
import { environmentsToLoad, fromRoot } from './environments.js';
import { readRules } from './rules.js';
import { diskTree, withDataDirectory } from './source-tree.js';
import { type FoundState, findState } from './state.js';
import { findUnits } from './terragrunt/find-units.js';
import type { StagedUnit } from './terragrunt/stage.js';
import { withWorkspaces } from './workspaces.js';

export interface LoadOptions extends RuleFlags {
  /** The root module, or a state file. Defaults to the current directory. */
  readonly directory?: string | undefined;
  /** A file, `-` for stdin, or `false` to work from the code alone. */
  readonly state?: string | false | undefined;
  readonly engine?: string | undefined;
  /** What an earlier run or another root chose. Unlike `engine`, it need not be installed until it is run. */
  readonly rememberedEngine?: Engine | undefined;
  /** One of the rules' environments. Defaults to all of them. */
  readonly env?: string | undefined;
  readonly workspace?: string | undefined;
  /** `--var` and `--var-file`, in the order given. */
  readonly assignments?: readonly Assignment[] | undefined;
  readonly backendConfig?: readonly string[] | undefined;
  /** A rules file, or rules that are already read. Defaults to `statesplit.yaml` in the directory. */
  readonly rules?: string | Rules | undefined;
  /** Laid over the rules file, and under the flags. */
  readonly overrides?: Partial<Rules> | undefined;
}

/** A root as it lies on disk, in one environment, before its state is looked for. */
export interface LoadedRoot extends Pick<Environment, 'workspace' | 'backend' | 'backendConfig' | 'backendFiles'> {
  readonly directory: string;
  readonly rules: Rules;
  readonly engine: Engine;
  /** Its name in the rules. */
  readonly environment: string | undefined;
  /** For a Terragrunt unit, `directory` is its place in the cache. */
  readonly unit?: StagedUnit | undefined;
  readonly inputs: ConfigurationInputs;
  readonly config: Configuration | undefined;
  /** The code with the values of every environment that was loaded. */
  readonly whole: Pick<LoadedRoot, 'inputs' | 'config'>;
}

export type LoadedRoots = readonly [LoadedRoot, ...LoadedRoot[]];

function refuse(problem: Diagnostic): never {
  throw new StatesplitError(problem);
}

function variablesInEnvironment(): Map<string, string> {
  const entries = Object.entries(process.env).filter(([name]) => name.startsWith('TF_VAR_'));
  return new Map(entries.map(([name, value]) => [name.slice('TF_VAR_'.length), value ?? '']));
}

/** What `init` remembers may be another environment's, so a named one does without it. */
function loadBackend(
  directory: string,
  config: Configuration | undefined,
  backendConfig: readonly string[],
  isNamed: boolean,
): Backend {
  const saved = join(dataDirectory(directory), 'terraform.tfstate');
  return readBackend({
    settings: config?.root.settings ?? [],
    partial: backendConfig.map((item) =>
      item.includes('=') ? { pair: item } : { file: readHcl(diskTree(directory), item) },
    ),
    saved: !isNamed && existsSync(saved) ? readFileSync(saved, 'utf8') : undefined,
    environment: process.env,
    resolve: config && rootResolver(config),
  });
}

function needsTofu({ encrypted, encryption }: Backend): boolean {
  return encrypted === true || (encryption?.blocks.length ?? 0) > 0;
}

/** The root once for each of its environments. */
export async function loadRoots(options: LoadOptions): Promise<LoadedRoots> {
  const given = options.directory ?? '.';
  if (!statSync(given, { throwIfNoEntry: false })?.isDirectory()) {
    const remedy = 'Name the directory of a root module. For a state with no code, use --state FILE.';
    refuse({
      code: 'no-directory',
      where: given,
      cause: existsSync(given) ? 'This is not a directory.' : 'There is no such directory.',
      remedy,
    });
  }
  const directory = realpathSync(given);
  const rules = withFlags({ ...(await readRules(directory, options.rules)), ...options.overrides }, options);
  const units = findUnits(directory, rules);
  if (units.length > 0) return (await import('./terragrunt-roots.js')).loadUnits(directory, units, rules, options);
  const remembered = options.rememberedEngine ?? (rules.engine && { kind: rules.engine, command: rules.engine });
  const search = { flag: options.engine, ...(remembered && { remembered }) };
  const assignments = options.assignments?.map((one) =>
    'file' in one ? { file: fromRoot(directory, one.file) } : one,
  );
  const givenSettings = (options.backendConfig ?? []).map((item) =>
    item.includes('=') ? item : fromRoot(directory, item),
  );
  const named = environmentsToLoad(directory, rules, options.env, {
    workspace: options.workspace,
    varFiles: (assignments ?? []).flatMap((one) => ('file' in one ? one.file : [])),
    backendConfig: givenSettings,
    hasStateFile: typeof options.state === 'string',
  });
  const guess = findEngine({ ...search, hints: { directory } });
  const tree = withDataDirectory(diskTree(directory), dataDirectory(directory));
  const shared = {
    tree,
    engine: guess.kind,
    assignments,
    environment: variablesInEnvironment(),
    schemaOf: installedSchemas(directory, guess),
  };
  const inputs = { ...shared, varFilesByEnvironment: new Map(named.map(({ name, varFiles }) => [name, varFiles])) };
  const whole = { inputs, config: loadConfiguration(inputs) };
  if (named.length > 0 && !whole.config) {
    refuse({
      code: 'no-code',
      where: given,
      cause: 'The rules list environments, and there are no .tf files here for them to share.',
      remedy: 'Name the directory of the root module. To split a state alone, take `environments` out of the rules.',
    });
  }
  const loadIn = (rule: EnvironmentInputs | undefined): LoadedRoot => {
    const config = rule ? whole.config?.byEnvironment?.get(rule.name) : whole.config;
    const listed = rule?.backendConfig ?? [];
    const backendConfig = [...listed, ...givenSettings];
    const backend = loadBackend(directory, config, backendConfig, rule !== undefined);
    const flag = rule?.workspace ?? options.workspace ?? (process.env.TF_WORKSPACE || rules.workspace);
    return {
      ...{ directory, rules, config, whole, backend, backendConfig },
      environment: rule?.name,
      engine: findEngine({ ...search, hints: { directory, needsTofu: needsTofu(backend) } }),
      workspace: workspaceAfterInit(backend, findWorkspace({ directory, flag })),
      inputs: { ...shared, assignments: [...(rule?.varFiles ?? []).map((file) => ({ file })), ...(assignments ?? [])] },
      backendFiles: listed.filter((item) => !item.includes('=')).map((path) => readHcl(tree, path)),
    };
  };
  return [loadIn(named[0]), ...named.slice(1).map(loadIn)];
}

/** A root in its first or only environment. */
export async function loadRoot(options: LoadOptions): Promise<LoadedRoot> {
  return (await loadRoots(options))[0];
}

export function findStateOf(
  root: LoadedRoot,
  stateFlag: string | undefined,
  allowFenced: boolean = false,
): Promise<FoundState> {
  const assignments = root.inputs.assignments ?? [];
  const vars = assignments.flatMap((one) => ('pair' in one ? [one.pair] : []));
  const varFiles = assignments.flatMap((one) => ('file' in one ? [one.file] : []));
  return findState({ ...root, stateFlag, vars, varFiles, allowFenced, env: root.unit?.env });
}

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
    refuse({
      code: 'no-code',
      where: options.directory ?? '.',
      cause: 'There are no .tf files here, and no state.',
      remedy,
    });
  }
  return { options, roots };
}

/** When nothing else tells the engine, the state does. */
export function engineFor(root: LoadedRoot, found: FoundState | undefined, options: LoadOptions): Engine {
  if (root.unit && process.env.TG_TF_PATH) return root.engine;
  if ((options.engine ?? options.rememberedEngine ?? root.rules.engine) !== undefined || needsTofu(root.backend))
    return root.engine;
  return findEngine({
    hints: { directory: root.directory, writtenBy: found?.state.writtenBy, needsTofu: found?.encrypted },
  });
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
  const environmentOf = (root: LoadedRoot, at: number): Environment => {
    const { environment: name, workspace, backend, backendConfig, backendFiles, config } = root;
    const passed = (config?.valueFiles ?? []).filter(({ role }) => role === 'environment' || role === 'given');
    return {
      ...{ name, workspace, backend, backendConfig, backendFiles, unit: root.unit },
      varFiles: passed.map(({ file }) =>
        file.path === COMMAND_LINE_VALUES || !unit
          ? file.path
          : pathBetween(directory, resolve(root.directory, file.path)),
      ),
      state: found[at]?.state,
      stateFile: options.state || !config ? found[at]?.file : undefined,
      stateEncrypted: found[at]?.encrypted ?? false,
      holdings: required(holdingsOfEach[at], 'holdings'),
    };
  };
  const first = environmentOf(roots[0], 0);
  const environments = [first, ...roots.slice(1).map((root, at) => environmentOf(root, at + 1))] as const;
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
