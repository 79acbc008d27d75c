import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { readBackend } from '../backend/read.js';
import { readHcl } from '../config/files.js';
import { type Diagnostic, StatesplitError, throwIfAny } from '../diagnostics/diagnostic.js';
import { didYouMean } from '../diagnostics/suggest.js';
import type { Engine } from '../engine/model.js';
import { readCodeFiles } from '../load/backend-stub.js';
import { diskTree } from '../load/source-tree.js';
import type { GeneratedSplit } from '../load/split.js';
import { type FoundState, findState } from '../load/state.js';
import { blocksIn } from './copy.js';
import type { VerifyOptions } from './model.js';
import type { RootWithCode } from './plan-roots.js';
import type { RootToPlan } from './roots.js';

/** The monolith's state as it is now, found the way `generate` found it. */
export async function currentState(split: GeneratedSplit, engine: Engine, options: VerifyOptions): Promise<FoundState> {
  const { monolith } = split.migration;
  const stateFlag = options.state ?? split.stateFile;
  const directory = split.monolithDirectory ?? split.out;
  if (stateFlag === undefined && !(split.monolithDirectory && existsSync(directory))) {
    throw new StatesplitError({
      code: 'no-state',
      where: directory,
      cause: split.monolithDirectory
        ? 'The monolith is no longer here, so its state cannot be found.'
        : 'This split was made from a piped state.',
      remedy:
        'Name the state with --state FILE. The split and the monolith must keep their places relative to each other.',
    });
  }
  const given = (options.backendConfig ?? []).map((setting) => (setting.includes('=') ? setting : resolve(setting)));
  const varFiles = [...monolith.varFiles, ...(options.varFiles ?? []).map((file) => resolve(file))];
  const find = (backendConfig: readonly string[]): Promise<FoundState> => {
    const isLocal = monolith.backendType === 'local' && stateFlag === undefined;
    const backend = isLocal
      ? localBackend(directory, engine, backendConfig)
      : { type: monolith.backendType, settings: {} };
    return findState({
      directory,
      engine,
      workspace: monolith.workspace,
      stateFlag,
      backend,
      backendConfig,
      vars: options.vars,
      varFiles,
    });
  };
  return find([...monolith.backendConfig, ...given]).catch((error: unknown) => {
    // The split remembers no credential, but the monolith's own `init` may.
    if (stateFlag !== undefined || monolith.backendConfig.length === 0 || given.length > 0) throw error;
    return find([]).catch(() => Promise.reject(error));
  });
}

function localBackend(
  directory: string,
  engine: Engine,
  backendConfig: readonly string[],
): ReturnType<typeof readBackend> {
  const settings = readCodeFiles(directory, engine.kind).flatMap((file) =>
    blocksIn([file], 'terraform').map((block) => ({ file, block })),
  );
  const partial = backendConfig.map((item) =>
    item.includes('=') ? { pair: item } : { file: readHcl(diskTree(directory), item) },
  );
  return readBackend({ settings, partial, environment: process.env });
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
  { vars = [], varFiles = [] }: VerifyOptions,
): void {
  const monolith =
    vars.length > 0 && split.monolithDirectory ? readCodeFiles(split.monolithDirectory, engine.kind) : [];
  const declared = blocksIn([...monolith, ...roots.flatMap(({ code }) => code)], 'variable').flatMap(
    ({ labels }) => labels,
  );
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
  const remedy = 'Give a path from the current directory.';
  const absent = varFiles.filter((file) => !existsSync(file));
  throwIfAny([
    ...vars.flatMap(ofVar),
    ...absent.map((file) => ({
      code: 'unreadable',
      where: `--var-file ${file}`,
      cause: 'There is no such file.',
      remedy,
    })),
  ]);
}
