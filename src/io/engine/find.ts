import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, delimiter, join, resolve } from 'node:path';
import { StatesplitError } from '../../base/diagnostic.js';
import { didYouMean } from '../../base/suggest.js';
import type { Engine, EngineKind, Environment } from '../../terraform/config/engine.js';
import { LOCK_FILE } from '../../terraform/config/files.js';
import { engineOfProviders } from '../../terraform/state/provider-reference.js';

const KINDS: readonly EngineKind[] = ['terraform', 'tofu'];

export interface EngineHints {
  /** The root module, whose `.tofu` files, lock file and version files tell its engine. */
  readonly directory?: string | undefined;
  /** The code uses what only OpenTofu has, such as an `encryption` block. */
  readonly needsTofu?: boolean | undefined;
  readonly writtenBy?: EngineKind | undefined;
}

export interface EngineSearch {
  readonly flag?: string | undefined;
  readonly env?: Environment;
  readonly hints?: EngineHints;
  /** The engine that an earlier run chose, which only an explicit choice overrides. */
  readonly remembered?: Engine | undefined;
}

/**
 * `--engine`, else STATESPLIT_ENGINE, else what the hints and PATH suggest. Only an explicit choice
 * must be installed: much can be done with no engine, and `runEngine` says so when one is needed.
 */
export function findEngine({ flag, env = process.env, hints = {}, remembered }: EngineSearch): Engine {
  if (flag) return chosenEngine(flag, '--engine', env);
  if (env.STATESPLIT_ENGINE) return chosenEngine(env.STATESPLIT_ENGINE, 'STATESPLIT_ENGINE', env);
  if (remembered) return remembered;
  // Either engine reads the other's state, so the state only breaks a tie.
  const preferred = hints.writtenBy ?? 'terraform';
  const kind =
    (hints.needsTofu ? 'tofu' : undefined) ??
    (hints.directory === undefined ? undefined : engineOfDirectory(hints.directory)) ??
    [preferred, ...KINDS].find((candidate) => isInstalled(candidate, env)) ??
    preferred;
  return { kind, command: kind };
}

export function missingEngine(command: string, where?: string): StatesplitError {
  return new StatesplitError({
    code: 'engine-missing',
    where,
    cause: `Cannot run ${command}: ${isPath(command) ? 'there is no such program' : 'it is not on PATH'}.`,
    remedy: `${KINDS.some((kind) => kind === command) ? '' : didYouMean(command, KINDS)}Install Terraform or OpenTofu, or name the one you have with --engine terraform, --engine tofu or --engine PATH.`,
  });
}

function chosenEngine(choice: string, where: string, env: Environment): Engine {
  const alias = /^opentofu$/i.test(choice) && !isInstalled(choice, env) ? 'tofu' : choice;
  const command = isPath(alias) ? resolve(alias) : alias;
  if (!isInstalled(command, env)) throw missingEngine(choice, where);
  const name = basename(command).replace(/\.exe$/i, '');
  return { kind: KINDS.find((kind) => kind === name) ?? askKind(command, where, env), command };
}

function askKind(command: string, where: string, env: Environment): EngineKind {
  const options = { encoding: 'utf8', env: { ...env, CHECKPOINT_DISABLE: '1' }, timeout: 60_000 } as const;
  const product = /^(OpenTofu|Terraform) v\d/m.exec(spawnSync(command, ['version'], options).stdout ?? '')?.[1];
  if (product) return product === 'OpenTofu' ? 'tofu' : 'terraform';
  throw new StatesplitError({
    code: 'engine-unknown',
    where,
    cause: `\`${command} version\` does not answer as Terraform or OpenTofu would.`,
    remedy: 'Name terraform, tofu, or a program that passes its arguments on to one of them.',
  });
}

function engineOfDirectory(directory: string): EngineKind | undefined {
  const names = statSync(directory, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(directory) : [];
  if (names.some((name) => /\.tofu(\.json)?$/.test(name))) return 'tofu';
  const lockFile = join(directory, LOCK_FILE);
  const locked = existsSync(lockFile) ? readFileSync(lockFile, 'utf8') : '';
  if (locked.includes('"tofu init"')) return 'tofu';
  const fromLock = engineOfProviders([locked]);
  if (fromLock) return fromLock;
  if (names.includes('.opentofu-version')) return 'tofu';
  return names.includes('.terraform-version') ? 'terraform' : undefined;
}

function isPath(command: string): boolean {
  return /[\\/]/.test(command);
}

function isInstalled(command: string, env: Environment): boolean {
  const directories = (env.PATH ?? env.Path ?? '').split(delimiter).filter(Boolean);
  const paths = isPath(command) ? [command] : directories.map((directory) => join(directory, command));
  return paths.some((path) => isProgram(path) || (process.platform === 'win32' && isProgram(`${path}.exe`)));
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
