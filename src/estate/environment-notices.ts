// What the operator should know about which environments a split serves, and about the values that they lack.

import { posix } from 'node:path';
import { collecting, type Diagnostic } from '../base/diagnostic.js';
import { type Notice, noticesOfAll } from '../base/notice.js';
import { listed } from '../base/quote.js';
import { describeLocation } from '../terraform/backend/location.js';
import { type Backend, DEFAULT_WORKSPACE } from '../terraform/backend/model.js';
import { readBackend } from '../terraform/backend/read.js';
import { readHcl } from '../terraform/config/files.js';
import { argumentOf } from '../terraform/config/merge.js';
import type { Configuration } from '../terraform/config/model.js';
import { COMMAND_LINE_VALUES } from '../terraform/config/value-files.js';
import { perEnvironment } from '../terraform/config/values.js';
import type { Environment } from './environment.js';
import { findEnvironments } from './find-environments.js';
import type { EnvironmentRule, Rules } from './rules/model.js';
import { printFlowEntry } from './rules/yaml-print.js';

const MOST_NAMES = 12;

function warning(message: string, remedy: string, where?: string): Notice {
  return { kind: 'environment', level: 'warning', where, message, remedy };
}

const namesOf = (rules: readonly { name: string }[]): string =>
  listed(
    rules.map(({ name }) => name),
    MOST_NAMES,
  );

/** On one line, since a report wraps its paragraphs. */
function entryFor(rules: readonly EnvironmentRule[]): string {
  const entries = rules.map(({ name, varFiles, backendConfig, workspace }) => {
    const fields = Object.entries({ varFiles, backendConfig, workspace }).filter(([, value]) => value?.length);
    return printFlowEntry([name, Object.fromEntries(fields)]);
  });
  return `environments: { ${entries.join(', ')} }`;
}

function offer(found: readonly EnvironmentRule[]): string {
  return `For one set of roots that serves them all, run the wizard, or check this and put it in statesplit.yaml: \`${entryFor(found)}\``;
}

/** Where no state could be found, the reason is often that there are several. */
export function unlistedEnvironments(config: Configuration, backend: Backend): Diagnostic[] {
  const found = findEnvironments(config, backend);
  if (found.length === 0) return [];
  const cause = `The code seems to have several environments: ${namesOf(found)}.`;
  return [{ code: 'environments-unlisted', cause, remedy: offer(found) }];
}

/** An edit in place reaches every environment, so those that `only` does not account for would be left unable to plan. */
export function environmentsLeftBehind(config: Configuration, only: Environment): Diagnostic[] {
  const given = [...only.varFiles, ...only.backendConfig].map((path) => posix.normalize(path));
  const isCovered = ({ name, varFiles, backendConfig }: EnvironmentRule): boolean =>
    varFiles.length + backendConfig.length > 0
      ? [...varFiles, ...backendConfig].every((path) => given.includes(path))
      : name === only.workspace;
  const found = only.name === undefined ? findEnvironments(config, only.backend) : [];
  const hasOtherStates =
    only.workspace !== DEFAULT_WORKSPACE ||
    only.backendConfig.length > 0 ||
    found.some(({ backendConfig, workspace }) => backendConfig.length > 0 || workspace === undefined);
  // Where the user has chosen among files of values, the others alone are no sign of another state.
  if (found.every(isCovered) || (only.varFiles.length > 0 && !hasOtherStates)) return [];
  const cause = `The code seems to have several environments, ${namesOf(found)}, and a move edits it for all of them.`;
  const remedy = `List those that are in use, even if that is one, in each root's statesplit.yaml or in a file for --rules. Check this first: \`${entryFor(found)}\``;
  return [{ code: 'environments-unlisted', cause, remedy }];
}

function holdsState(
  { root, tree }: Configuration,
  rule: EnvironmentRule,
  { backend, workspace }: Environment,
): boolean {
  if (rule.workspace !== undefined && rule.workspace !== workspace) return false;
  if (rule.backendConfig.length === 0) return rule.workspace !== undefined;
  const own = collecting([], () => {
    const partial = rule.backendConfig.map((path) => ({ file: readHcl(tree, path) }));
    return readBackend({ settings: root.settings, partial, environment: {} });
  });
  return own !== undefined && describeLocation(own, workspace) === describeLocation(backend, workspace);
}

/** Only the names of files suggest these environments, so a mix of two is a warning and not a refusal. */
function apparentMix(config: Configuration, found: readonly EnvironmentRule[], only: Environment): Notice[] {
  const ofState = found.find((rule) => holdsState(config, rule, only));
  return only.varFiles.flatMap((path) => {
    const owner = found.find(({ varFiles }) => varFiles.includes(path));
    if (!owner || !ofState || ofState.varFiles.includes(path)) return [];
    const message = `These look like the values of ${owner.name}, and the state looks like that of ${ofState.name}.`;
    return warning(message, 'Check --var-file, --backend-config and --workspace before you go on.', path);
  });
}

function ofUnnamed(config: Configuration, only: Environment): Notice[] {
  const found = findEnvironments(config, only.backend);
  const location = describeLocation(only.backend, only.workspace);
  const serves = `The new roots serve one environment, that of ${location}`;
  if (found.length > 0) {
    return [
      ...apparentMix(config, found, only),
      warning(`${serves}, but the code seems to have several: ${namesOf(found)}.`, offer(found)),
    ];
  }
  if (only.backendConfig.length === 0 && only.varFiles.every((path) => path === COMMAND_LINE_VALUES)) return [];
  const remedy = 'If the code has others, list them all under `environments` in the rules.';
  return [{ ...warning(`${serves}, whose values and backend settings they hold.`, remedy), level: 'info' }];
}

function ofNamed({ valueFiles }: Configuration, loaded: readonly Environment[], { environments }: Rules): Notice[] {
  const left = environments.filter(({ name }) => !loaded.some((one) => one.name === name));
  const automatic = valueFiles.filter(({ role }) => role === 'auto').map(({ file }) => file.path);
  const leaking = automatic.filter((path) => new Set(loaded.map(({ varFiles }) => varFiles.includes(path))).size > 1);
  return [
    ...(left.length > 0
      ? [
          warning(
            `The new roots serve one environment, ${loaded[0]?.name}, and not ${namesOf(left)}.`,
            'Leave out --env to serve them all.',
          ),
        ]
      : []),
    ...leaking.map((path) =>
      warning(
        'Only some environments list this file, but the engine loads it in all of them, as it will in the new roots.',
        'If its values are meant for those alone, give it a name that does not load by itself.',
        path,
      ),
    ),
  ];
}

function missingValues({ root, valueFiles, environment }: Configuration): Notice[] {
  const inFiles = valueFiles.flatMap(({ file, role }) => (role === 'unused' ? [] : file.body.attributes));
  const given = new Set([...inFiles.map(({ name }) => name), ...environment.keys()].map((name) => `var.${name}`));
  const missing = [...root.variables.values()]
    .filter((variable) => !given.has(variable.address) && !argumentOf(variable, 'default'))
    .map(({ address }) => address);
  if (missing.length === 0) return [];
  const message = `${missing.join(', ')} ${missing.length === 1 ? 'is required and has' : 'are required and have'} no value.`;
  const remedy =
    "Give the values through an environment's varFiles, --var-file, --var or TF_VAR_NAME. No plan works without them.";
  return [{ kind: 'variable', level: 'warning', message, remedy }];
}

export function environmentNotices(
  config: Configuration,
  environments: readonly [Environment, ...Environment[]],
  rules: Rules,
): Notice[] {
  const missing = perEnvironment(config).map((own, at) => ({
    name: environments[at]?.name,
    notices: missingValues(own),
  }));
  const [first] = environments;
  return [
    ...(first.name === undefined ? ofUnnamed(config, first) : ofNamed(config, environments, rules)),
    ...noticesOfAll(missing),
  ];
}
