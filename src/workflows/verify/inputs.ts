import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Diagnostic, StatesplitError, throwIfAny } from '../../base/diagnostic.js';
import { didYouMean } from '../../base/suggest.js';
import { NO_RULES } from '../../estate/rules/model.js';
import { blocksIn, declaredVariables, readCodeFiles } from '../../io/code-files.js';
import { findGivenFile, mapBackendFiles, mapVarFiles, pairsAndFiles } from '../../io/given-values.js';
import { loadRoot } from '../../io/root.js';
import type { GeneratedSplit } from '../../io/split.js';
import { type FoundState, findState } from '../../io/state.js';
import type { RootToPlan } from '../../split/methods/method.js';
import { describeLocation } from '../../terraform/backend/location.js';
import type { Backend } from '../../terraform/backend/model.js';
import type { Engine } from '../../terraform/config/engine.js';
import type { VerifyOptions } from './model.js';
import type { RootWithCode } from './plan-roots.js';

/** As for `generate`, a file is looked for in the monolith, and then in the current directory. */
export function withAbsolutePaths(options: VerifyOptions, { monolithDirectory = '.' }: GeneratedSplit): VerifyOptions {
  const problems: Diagnostic[] = [];
  const locate = (flag: string, path: string): string => {
    const found = findGivenFile(monolithDirectory, path);
    const remedy = 'Give a path from the monolith or from the current directory.';
    if (!found)
      problems.push({ code: 'unreadable', where: `${flag} ${path}`, cause: 'There is no such file.', remedy });
    return found ?? path;
  };
  const assignments = mapVarFiles(options.assignments, (path) => locate('--var-file', path));
  const backendConfig = mapBackendFiles(options.backendConfig, (path) => locate('--backend-config', path));
  throwIfAny(problems);
  return { ...options, assignments, backendConfig };
}

/** The monolith's state as it is now, found the way `generate` found it. */
export async function currentState(split: GeneratedSplit, engine: Engine, options: VerifyOptions): Promise<FoundState> {
  const { monolith, environment } = split.migration;
  const stateFlag = options.state ?? split.stateFile;
  const directory = split.monolithDirectory ?? split.out;
  if (stateFlag === undefined && !(split.monolithDirectory && existsSync(directory))) {
    throw new StatesplitError({
      code: 'no-state',
      where: directory,
      cause: split.monolithDirectory
        ? 'The monolith is no longer here, so its state cannot be found.'
        : 'This split was made from a state alone, and does not know where that state is.',
      remedy: `Name the state with --state FILE${split.monolithDirectory ? ', or put the monolith back' : ''}.`,
    });
  }
  const { backendConfig: given = [], onProgress } = options;
  const { vars, varFiles: givenFiles } = pairsAndFiles(options.assignments);
  const varFiles = [...monolith.varFiles, ...givenFiles];
  const search = { directory, engine, workspace: monolith.workspace, environment, vars, varFiles };
  const backendConfig = [...monolith.backendConfig, ...given];
  if (stateFlag !== undefined) {
    onProgress?.(`Reading the monolith's state from ${stateFlag}…`);
    return findState({ ...search, stateFlag, backendConfig });
  }
  // The code, the flags or a later `init` may lead elsewhere than when the split was made.
  const backend = await backendNow(split, engine, backendConfig, varFiles);
  const location = describeLocation(backend, monolith.workspace);
  // With no lineage, nothing else would tell that this is another environment's state.
  if (!monolith.lineage && location !== monolith.location && !monolith.location.includes('<')) {
    throw new StatesplitError({
      code: 'environments-mixed',
      where: directory,
      cause: `The split was made for ${monolith.location}, and the monolith's backend now leads to ${location}.`,
      remedy:
        'Give the --backend-config of the first, or list both under `environments` in the rules and generate again.',
    });
  }
  onProgress?.(`Reading the monolith's state from ${location}…`);
  return findState({ ...search, backend, backendConfig }).catch(async (error: unknown) => {
    // The split remembers no credential, but the monolith's own `init` may.
    if (monolith.backendConfig.length === 0 || given.length > 0) throw error;
    const saved = await backendNow(
      { ...split, migration: { ...split.migration, environment: undefined } },
      engine,
      [],
      varFiles,
    );
    if (describeLocation(saved, monolith.workspace) !== location) throw error;
    return findState({ ...search, environment: undefined, backend: saved }).catch(() => Promise.reject(error));
  });
}

async function backendNow(
  { out, monolithDirectory: directory = out, migration: { environment: name, monolith } }: GeneratedSplit,
  engine: Engine,
  settings: readonly string[],
  varFiles: readonly string[],
): Promise<Backend> {
  const { workspace } = monolith;
  const environments = name === undefined ? [] : [{ name, workspace, varFiles: [], backendConfig: [] }];
  // Git may ignore these files. Without its own, a named environment has no location at all.
  const isThere = (item: string): boolean => item.includes('=') || existsSync(resolve(directory, item));
  const assignments = varFiles.filter(isThere).map((file) => ({ file }));
  const backendConfig = name === undefined ? settings.filter(isThere) : settings;
  const rules = { ...NO_RULES, environments };
  return (await loadRoot({ directory, engine: engine.command, workspace, backendConfig, assignments, rules })).backend;
}

/** Reads each root's code. A split made from a state alone has none until someone writes it. */
export function withCode(roots: readonly RootToPlan[], split: GeneratedSplit, engine: Engine): RootWithCode[] {
  const cause = 'This root of the split is missing.';
  const missing = roots.filter(({ directory }) => !existsSync(directory));
  throwIfAny(
    missing.map(({ directory }) => ({
      code: 'root-missing',
      where: directory,
      cause,
      remedy: 'Restore it, or run `statesplit generate` again.',
    })),
  );
  return roots
    .map((root) => ({ ...root, code: readCodeFiles(root.directory, engine.kind, root.name) }))
    .filter(
      ({ code }) =>
        split.monolithDirectory !== undefined || ['resource', 'module'].some((type) => blocksIn(code, type).length > 0),
    );
}

/** A value that reaches no root would otherwise be dropped unseen. */
export function checkValues(
  roots: readonly RootWithCode[],
  split: GeneratedSplit,
  engine: Engine,
  { assignments }: VerifyOptions,
): void {
  const { vars } = pairsAndFiles(assignments);
  const monolith =
    vars.length > 0 && split.monolithDirectory ? readCodeFiles(split.monolithDirectory, engine.kind) : [];
  const declared = declaredVariables([...monolith, ...roots.flatMap(({ code }) => code)]);
  const ofVar = (pair: string): Diagnostic[] => {
    const name = /^([^=]+)=/.exec(pair)?.[1];
    if (name === undefined)
      return [
        {
          code: 'bad-var',
          where: '--var',
          cause: 'This is not of the form NAME=VALUE.',
          remedy: 'Write it as --var region=eu-west-1.',
        },
      ];
    if (declared.includes(name)) return [];
    return [
      {
        code: 'bad-var',
        where: `--var ${name}`,
        cause: 'No root declares this variable.',
        remedy: `${didYouMean(name, declared)}Correct the name, or leave it out.`,
      },
    ];
  };
  throwIfAny(vars.flatMap(ofVar));
}
