// Finds the files that the rules list for each environment, and refuses flags that would mix two of them.

import { existsSync, realpathSync, statSync } from 'node:fs';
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
import { findWorkspace } from './engine/workspace.js';

/** The engine reads a relative path from the root. One that is only found from here is accepted too. */
export function fromRoot(directory: string, path: string): string {
  const found = [resolve(directory, path), resolve(path)].find((candidate) => existsSync(candidate));
  return forwardSlashes(found ? relative(directory, join(realpathSync(dirname(found)), basename(found))) : path);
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
export function environmentsToLoad(
  directory: string,
  rules: Rules,
  wanted: string | undefined,
  given: GivenInputs,
): EnvironmentInputs[] {
  const tidied = (path: string): string => pathBetween(directory, resolve(directory, path));
  const all = rules.environments.map((rule) => ({
    ...rule,
    workspace: findWorkspace({ directory, flag: rule.workspace ?? rules.workspace ?? DEFAULT_WORKSPACE }),
    varFiles: rule.varFiles.map(tidied),
    backendConfig: rule.backendConfig.map((item) => (item.includes('=') ? item : tidied(item))),
  }));
  const chosen = chooseEnvironments(all, wanted, 'The rules file');
  throwIfAny([...chosen.flatMap((rule) => missingFiles(directory, rule)), ...mixedInputs(all, chosen, given)]);
  return chosen;
}
