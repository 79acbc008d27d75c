import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { type Diagnostic, StatesplitError } from '../base/diagnostic.js';
import { forwardSlashes } from '../base/paths.js';
import type { Monolith } from '../estate/monolith.js';
import { type RuleFlags, withFlags } from '../estate/rules/flags.js';
import { NO_RULES, RULES_FILE_NAME, type Rules } from '../estate/rules/model.js';
import { survey } from '../estate/survey.js';
import { workspaceAfterInit } from '../terraform/backend/hosted.js';
import type { Backend } from '../terraform/backend/model.js';
import { readBackend } from '../terraform/backend/read.js';
import type { Engine } from '../terraform/config/engine.js';
import { readHcl } from '../terraform/config/files.js';
import { type ConfigurationInputs, loadConfiguration } from '../terraform/config/load.js';
import type { Configuration } from '../terraform/config/model.js';
import type { Assignment } from '../terraform/config/value-files.js';
import { rootResolver } from '../terraform/config/values.js';
import { findEngine } from './engine/find.js';
import { dataDirectory, findWorkspace } from './engine/workspace.js';
import { diskTree, withDataDirectory } from './source-tree.js';
import { type FoundState, findState } from './state.js';

export interface LoadOptions extends RuleFlags {
  /** The root module, or a state file. Defaults to the current directory. */
  readonly directory?: string | undefined;
  /** A file, `-` for stdin, or `false` to work from the code alone. */
  readonly state?: string | false | undefined;
  readonly engine?: string | undefined;
  readonly workspace?: string | undefined;
  /** `--var` and `--var-file`, in the order given. */
  readonly assignments?: readonly Assignment[] | undefined;
  readonly backendConfig?: readonly string[] | undefined;
  /** A rules file, or rules that are already read. Defaults to `statesplit.yaml` in the directory. */
  readonly rules?: string | Rules | undefined;
  /** Laid over the rules file, and under the flags. */
  readonly overrides?: Partial<Rules> | undefined;
}

/** A root as it lies on disk, before its state is looked for. */
export interface LoadedRoot {
  readonly directory: string;
  readonly rules: Rules;
  readonly engine: Engine;
  readonly workspace: string;
  readonly inputs: ConfigurationInputs;
  readonly config: Configuration | undefined;
  readonly backend: Backend;
  readonly backendConfig: readonly string[];
}

function refuse(problem: Diagnostic): never {
  throw new StatesplitError(problem);
}

async function readRules(directory: string, options: LoadOptions): Promise<Rules> {
  if (typeof options.rules === 'object') return options.rules;
  const path = options.rules ?? join(directory, RULES_FILE_NAME);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
    if (options.rules === undefined) return NO_RULES;
    refuse({
      code: 'no-rules',
      where: `--rules ${path}`,
      cause: 'There is no such file.',
      remedy: 'Correct the path, or make one with `statesplit wizard`.',
    });
  }
  const { parseRules } = await import('../estate/rules/parse.js');
  return parseRules(diskTree('.').read(path), options.rules ?? RULES_FILE_NAME);
}

/** The engine reads a relative path from the root. One that is only found from here is accepted too. */
function fromRoot(directory: string, path: string): string {
  const found = [resolve(directory, path), resolve(path)].find((candidate) => existsSync(candidate));
  return forwardSlashes(found ? relative(directory, join(realpathSync(dirname(found)), basename(found))) : path);
}

function variablesInEnvironment(): Map<string, string> {
  const entries = Object.entries(process.env).filter(([name]) => name.startsWith('TF_VAR_'));
  return new Map(entries.map(([name, value]) => [name.slice('TF_VAR_'.length), value ?? '']));
}

function loadBackend(directory: string, config: Configuration | undefined, backendConfig: readonly string[]): Backend {
  const saved = join(dataDirectory(directory), 'terraform.tfstate');
  return readBackend({
    settings: config?.root.settings ?? [],
    partial: backendConfig.map((item) =>
      item.includes('=') ? { pair: item } : { file: readHcl(diskTree(directory), item) },
    ),
    saved: existsSync(saved) ? readFileSync(saved, 'utf8') : undefined,
    environment: process.env,
    resolve: config && rootResolver(config),
  });
}

function needsTofu({ encrypted, encryption }: Backend): boolean {
  return encrypted === true || (encryption?.blocks.length ?? 0) > 0;
}

export async function loadRoot(options: LoadOptions): Promise<LoadedRoot> {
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
  const rules = withFlags({ ...(await readRules(directory, options)), ...options.overrides }, options);
  const remembered = rules.engine && { kind: rules.engine, command: rules.engine };
  const search = { flag: options.engine, ...(remembered && { remembered }) };
  const assignments = options.assignments?.map((one) =>
    'file' in one ? { file: fromRoot(directory, one.file) } : one,
  );
  const guess = findEngine({ ...search, hints: { directory } });
  const tree = withDataDirectory(diskTree(directory), dataDirectory(directory));
  const inputs = { tree, engine: guess.kind, assignments, environment: variablesInEnvironment() };
  const config = loadConfiguration(inputs);
  const backendConfig = (options.backendConfig ?? []).map((item) =>
    item.includes('=') ? item : fromRoot(directory, item),
  );
  const backend = loadBackend(directory, config, backendConfig);
  const engine = findEngine({ ...search, hints: { directory, needsTofu: needsTofu(backend) } });
  const flag = options.workspace ?? (process.env.TF_WORKSPACE || rules.workspace);
  const workspace = workspaceAfterInit(backend, findWorkspace({ directory, flag }));
  return { directory, rules, engine, workspace, inputs, config, backend, backendConfig };
}

export function findStateOf(
  root: LoadedRoot,
  stateFlag: string | undefined,
  allowFenced: boolean = false,
): Promise<FoundState> {
  const assignments = root.inputs.assignments ?? [];
  const vars = assignments.flatMap((one) => ('pair' in one ? [one.pair] : []));
  const varFiles = assignments.flatMap((one) => ('file' in one ? [one.file] : []));
  return findState({ ...root, stateFlag, vars, varFiles, allowFenced });
}

/** The first half of loading. A state file may stand in for the directory, so the options come back completed. */
export async function openMonolith(given: LoadOptions): Promise<{ options: LoadOptions; root: LoadedRoot }> {
  const isStateFile =
    given.state === undefined && statSync(given.directory ?? '.', { throwIfNoEntry: false })?.isFile();
  const options =
    isStateFile && given.directory ? { ...given, directory: dirname(given.directory), state: given.directory } : given;
  const root = await loadRoot(options);
  const { directory, config } = root;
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
  return { options, root };
}

/** When nothing else tells the engine, the state does. */
export function engineFor(root: LoadedRoot, found: FoundState | undefined, options: LoadOptions): Engine {
  if (options.engine !== undefined || root.rules.engine !== undefined || needsTofu(root.backend)) return root.engine;
  return findEngine({
    hints: { directory: root.directory, writtenBy: found?.state.writtenBy, needsTofu: found?.encrypted },
  });
}

export function monolithOf(root: LoadedRoot, found: FoundState | undefined, options: LoadOptions): Monolith {
  const { directory, config, rules, workspace, backend, backendConfig } = root;
  const state = found?.state;
  const stateFile = options.state || !config ? found?.file : undefined;
  const name = basename(config || !stateFile ? directory : stateFile);
  const facts = { directory, name, workspace, backend, backendConfig, rules, state, stateFile };
  return {
    ...facts,
    engine: engineFor(root, found, options),
    stateEncrypted: found?.encrypted ?? false,
    ...survey({ inputs: root.inputs, config, state, rules }),
  };
}

/** Reads a root module, its state and its rules, and works out its units and edges. Changes nothing. */
export async function loadMonolith(given: LoadOptions = {}): Promise<Monolith> {
  const { options, root } = await openMonolith(given);
  return monolithOf(root, options.state === false ? undefined : await findStateOf(root, options.state), options);
}
