// Finds the files that the rules list for each environment, and refuses flags that would mix two of them.

import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { type Diagnostic, throwIfAny } from '../base/diagnostic.js';
import { forwardSlashes, pathBetween } from '../base/paths.js';
import {
  chooseEnvironments,
  type EnvironmentInputs,
  type GivenInputs,
  mixedInputs,
} from '../estate/rules/environments.js';
import type { EnvironmentRule, Rules } from '../estate/rules/model.js';
import { DEFAULT_WORKSPACE } from '../terraform/backend/model.js';
import type { Assignment } from '../terraform/config/value-files.js';
import { findWorkspace } from './engine/workspace.js';
import { findGivenFile, mapBackendFiles, pairsAndFiles } from './given-values.js';

/** The flags that could bring one environment's values or state to another. */
export interface GivenFlags {
  readonly env?: string | undefined;
  readonly state?: string | false | undefined;
  readonly workspace?: string | undefined;
  readonly assignments?: readonly Assignment[] | undefined;
  readonly backendConfig?: readonly string[] | undefined;
}

/** The path of a file that a flag names, from the root in `directory`. */
export function fromRoot(directory: string, path: string): string {
  const found = findGivenFile(directory, path);
  return forwardSlashes(found ? relative(directory, join(realpathSync(dirname(found)), basename(found))) : path);
}

export function givenInputs(directory: string, flags: GivenFlags): GivenInputs {
  const locate = (path: string): string => fromRoot(directory, path);
  return {
    workspace: flags.workspace,
    varFiles: pairsAndFiles(flags.assignments).varFiles.map(locate),
    backendConfig: mapBackendFiles(flags.backendConfig, locate),
    hasStateFile: typeof flags.state === 'string',
  };
}

function missingFiles(directory: string, { name, where, varFiles, backendConfig }: EnvironmentRule): Diagnostic[] {
  return [...varFiles, ...backendConfig.filter((item) => !item.includes('='))]
    .filter((path) => !statSync(resolve(directory, path), { throwIfNoEntry: false })?.isFile())
    .map((path) => ({
      code: 'no-environment-file',
      where,
      cause: `The environment ${name} lists ${path}, and there is no such file.`,
      remedy: 'Give its path from the root module. To work without this environment, name another with --env.',
    }));
}

/** The environments to load. Neither TF_WORKSPACE nor the selected workspace counts: each could be another one's. */
export function environmentsToLoad(directory: string, rules: Rules, flags: GivenFlags): EnvironmentInputs[] {
  const tidied = (path: string): string => pathBetween(directory, resolve(directory, path));
  const all = rules.environments.map((rule) => ({
    ...rule,
    workspace: findWorkspace({ directory, flag: rule.workspace ?? rules.workspace ?? DEFAULT_WORKSPACE }),
    varFiles: rule.varFiles.map(tidied),
    backendConfig: mapBackendFiles(rule.backendConfig, tidied),
  }));
  const chosen = chooseEnvironments(all, flags.env, 'The rules file');
  const given = givenInputs(directory, flags);
  throwIfAny([...chosen.flatMap((rule) => missingFiles(directory, rule)), ...mixedInputs(all, chosen, given)]);
  return chosen;
}
