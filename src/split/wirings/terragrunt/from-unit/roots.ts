// Splits a Terragrunt unit: one root module for each component, and a unit for it in each environment.

import { isAbsolute, posix, resolve } from 'node:path';
import { groupBy, required } from '../../../../base/collections.js';
import { type Diagnostic, StatesplitError } from '../../../../base/diagnostic.js';
import type { Notice } from '../../../../base/notice.js';
import type { OutputFile } from '../../../../base/output-file.js';
import { pathBetween } from '../../../../base/paths.js';
import { isSecretName } from '../../../../base/secret-names.js';
import { secretShape } from '../../../../base/secret-shapes.js';
import type { Monolith } from '../../../../estate/monolith.js';
import { type RenderedUnit, UNIT_FILE } from '../../../../estate/terragrunt-unit.js';
import { publicSettings } from '../../../../terraform/backend/credentials.js';
import { describeLocation } from '../../../../terraform/backend/location.js';
import { DEFAULT_WORKSPACE } from '../../../../terraform/backend/model.js';
import { printPairs } from '../../../../terraform/backend/partial.js';
import { readBackend } from '../../../../terraform/backend/read.js';
import { mapSettings, sameSetting } from '../../../../terraform/backend/settings.js';
import { isSet } from '../../../../terraform/config/merge.js';
import { rootResolver } from '../../../../terraform/config/values.js';
import type { ComponentBackend } from '../../../backends/model.js';
import type { BackendSplit } from '../../../backends/split.js';
import type { DividedCode } from '../../../model.js';
import { backendsOf } from '../../../roots/build.js';
import type { Connector } from '../../../roots/connections.js';
import { rootsFromCode } from '../../../roots/from-code.js';
import { gitignore } from '../../../roots/gitignore.js';
import type { Root, Roots } from '../../../roots/model.js';
import { LOCK_FILE, lockFile, providersNeeded } from '../../../roots/providers.js';
import { withMonolithVariable } from '../monolith-directory.js';
import { withoutSiblings } from '../read-unit.js';
import { ignoringCache, noticeOfReach, reachOf } from '../unit.js';
import { withGeneratedCode } from './generated-code.js';
import { isPlacedByTerragrunt, settingsOf, withOwnLocation } from './locate.js';
import { draftOf, type NewUnit, newUnit, type Setting, unitDirectory } from './new-unit.js';
import {
  BESIDE_THE_UNIT,
  changedInputs,
  differences,
  type UnitEnvironment,
  unitNotices,
  unitProblems,
  whereInUnit,
} from './review.js';

interface Context extends Setting {
  readonly monolith: Monolith;
  readonly code: DividedCode;
  readonly components: readonly string[];
}

interface ResolvedUnit extends NewUnit {
  readonly rendered: RenderedUnit | StatesplitError;
  readonly pinned: readonly string[];
}

/** The backends that a root module with this environment's would give its parts. */
function derivedBackends(
  { monolith, components, out }: Pick<Context, 'monolith' | 'components' | 'out'>,
  environment: UnitEnvironment,
  workspace: string,
): BackendSplit {
  const rules = { ...monolith.rules, workspaces: 'keep' as const };
  return backendsOf(
    { ...monolith, rules, environments: [{ ...environment, name: undefined, workspace }] },
    components,
    out,
  );
}

/** Where Terragrunt places the state, the code's own backend block stays as it is written. */
function backendsInCode(
  context: Pick<Context, 'monolith' | 'components' | 'out' | 'code'>,
  first: UnitEnvironment,
): BackendSplit {
  const derived = derivedBackends(context, first, DEFAULT_WORKSPACE);
  if (!isPlacedByTerragrunt(first.unit, first.backend)) return derived;
  const { config } = context.code;
  const { encryption, ...written } = readBackend({
    settings: config.root.settings,
    environment: {},
    resolve: rootResolver(config),
  });
  const backend = { ...written, overridden: [] };
  const components = new Map(Array.from(derived.components, ([name, own]) => [name, { ...own, backend }]));
  return { ...derived, components, notices: [], problems: [] };
}

/** A root's code, less what Terragrunt generates and what lies beside the unit's own file. */
function sharedFiles(
  { home, dealtOut }: Context,
  { name, unit }: UnitEnvironment,
  files: readonly OutputFile[],
): OutputFile[] {
  return files.flatMap((file): OutputFile[] => {
    const origin = 'copyOf' in file ? file.copyOf : (file.origin ?? '');
    if ((unit.generated.has(origin) && !dealtOut.has(origin)) || file.path === LOCK_FILE) return [];
    if (!('copyOf' in file)) return [file];
    if (
      unit.tree.kind(origin) === 'file' &&
      !origin.startsWith('../') &&
      (name !== undefined || home !== unit.directory)
    )
      return [];
    const isInSource = unit.sourceDirectory && unit.tree.kind(pathBetween(unit.directory, resolve(home, origin)));
    return [isInSource ? file : { ...file, copyOf: pathBetween(home, resolve(unit.workingDirectory, origin)) }];
  });
}

function backendOf(context: Context, { environment, root, rendered }: ResolvedUnit): ComponentBackend {
  const { unit, backend: former } = environment;
  const derived = required(
    derivedBackends(context, environment, environment.workspace).components.get(root.name),
    root.name,
  );
  if (rendered instanceof StatesplitError) return { ...derived, location: 'unknown' };
  const workspace = rendered.env.TF_WORKSPACE ?? derived.workspace;
  if (!isPlacedByTerragrunt(unit, former)) return { ...derived, workspace, followsWorkspace: false };
  const settings = publicSettings(former.type, {
    ...former.settings,
    ...settingsOf(rendered, rootResolver(context.code.config)),
  });
  const backend = { ...former, settings };
  const location = describeLocation(backend, workspace);
  const own = mapSettings(settings, (value, name) =>
    former.type === 'local' || sameSetting(value, former.settings[name]) ? undefined : value,
  );
  return {
    ...{ backend, workspace, followsWorkspace: false, keep: false, ownSettings: printPairs(own) },
    location: former.type === 'local' && isAbsolute(location) ? pathBetween(context.out, location) : location,
  };
}

function locationOf({ out }: Context, { backend, workspace }: UnitEnvironment): string {
  const location = describeLocation(backend, workspace);
  return backend.type === 'local' && isAbsolute(location) ? pathBetween(out, location) : location;
}

/** A secret is not written out, nor a path that holds only on this machine. */
function canPin({ root }: Context, { unit }: UnitEnvironment, name: string): boolean {
  const variable = root.variables.get(`var.${name}`);
  const text = JSON.stringify(unit.rendered.inputs[name]);
  const isSecret =
    (variable && isSet(variable, 'sensitive')) || secretShape(text) || [name, ...text.split(/\W+/)].some(isSecretName);
  return !isSecret && !text.includes(unit.directory);
}

/** Asks Terragrunt about each unit. One that comes out with other inputs or at the old location is corrected once. */
async function resolveUnits(
  context: Context,
  environment: UnitEnvironment,
  roots: readonly Root[],
): Promise<ResolvedUnit[]> {
  const { unit, backend } = environment;
  const siblings = roots.map(({ name }) => posix.basename(unitDirectory(environment, name, context.out)));
  const render = async (units: readonly Omit<ResolvedUnit, 'rendered'>[]): Promise<ResolvedUnit[]> => {
    const answers = await unit.renderDrafts(units.map((one) => draftOf(one, withoutSiblings(one.text, siblings))));
    return units.map((one, at) => ({ ...one, rendered: required(answers[at], one.root.name) }));
  };
  const first = await render(roots.map((root) => ({ ...newUnit(context, environment, root, []), pinned: [] })));
  const corrected = first.flatMap((one) => {
    const { root, rendered } = one;
    if (rendered instanceof StatesplitError) return [];
    const pinned = changedInputs(unit.rendered, rendered, root.variables).filter((name) =>
      canPin(context, environment, name),
    );
    const next = newUnit(context, environment, root, pinned);
    const derived = derivedBackends(context, environment, environment.workspace).components.get(root.name);
    const stays = backendOf(context, one).location === locationOf(context, environment);
    const text = stays && derived ? withOwnLocation(next.text, backend.settings, derived.backend.settings) : next.text;
    return text === one.text ? [] : { ...next, text, pinned };
  });
  const second = await render(corrected);
  return first.map((one) => second.find(({ root }) => root === one.root) ?? one);
}

function remarksOn(one: ResolvedUnit): { notices: Notice[]; problems: Diagnostic[] } {
  const { environment, root, rendered, pinned } = one;
  const where = whereInUnit(environment, `${root.name}/${UNIT_FILE}`);
  const depth = environment.name === undefined ? ` ${BESIDE_THE_UNIT}` : '';
  if (rendered instanceof StatesplitError) {
    const remedy = `--out must lie where the unit's includes find their files, as beside the unit.${depth}`;
    return {
      notices: [],
      problems: rendered.diagnostics.map((one) => ({ ...one, where, remedy: depth ? remedy : one.remedy })),
    };
  }
  const about = { kind: 'variable', where, component: root.name } as const;
  const left = differences(environment, rendered, root.variables);
  const kept = `The unit's path gives ${pinned.join(', ')} another value, so the old one is written out in its inputs.`;
  const changed = `In this unit Terragrunt resolves these otherwise than in the old one: ${left.join(', ')}.`;
  const remedy = `Run verify. If it shows changes, give the unit the old values.${depth}`;
  return {
    notices: [
      ...(pinned.length > 0 ? [{ ...about, level: 'info', message: kept } as const] : []),
      ...(left.length > 0 ? [{ ...about, level: 'warning', message: changed, remedy } as const] : []),
    ],
    problems: [],
  };
}

function sharedLocations(
  context: Context,
  environments: readonly UnitEnvironment[],
  roots: readonly Root[],
): Diagnostic[] {
  const states = environments.flatMap((environment, at) => [
    { where: whereInUnit(environment, 'the old unit'), location: locationOf(context, environment) },
    ...roots.map(({ name, environments: runs }) => ({
      where: whereInUnit(environment, name),
      location: runs[at]?.backend.location,
    })),
  ]);
  return [...groupBy(states, ({ location }) => location)]
    .filter(([location, sharing]) => sharing.length > 1 && location !== 'unknown')
    .map(([location, sharing]) => ({
      code: 'backend-location-shared',
      cause: `Terragrunt would keep several states at ${location}: ${sharing.map(({ where }) => where).join('; ')}.`,
      remedy:
        "Make the location depend on the unit's whole path, as with path_relative_to_include(), without moving the old state.",
    }));
}

function filesOfUnit({ code, out }: Context, one: ResolvedUnit, ignored: OutputFile | undefined): OutputFile[] {
  const { environment, root, directory, text } = one;
  const contents = required(
    code.distribution.roots.find(({ name }) => name === root.name),
    root.name,
  );
  const lock = lockFile(environment.unit.tree, providersNeeded(code.survey, contents)).flatMap((file) =>
    'text' in file ? { path: file.path, text: file.text } : [],
  );
  const own = gitignore(environment.unit.tree, one.private);
  const both =
    ignored && 'text' in ignored && 'text' in own
      ? [...new Set(`${ignored.text}${own.text}`.split('\n'))].join('\n')
      : undefined;
  const ignoring = environment.name === undefined && both ? { path: own.path, text: `${both.trimEnd()}\n` } : own;
  const prefix = pathBetween(resolve(out, root.name), directory);
  return [...one.files, ...lock, ...ignoringCache([ignoring]), { path: UNIT_FILE, text }].map((file) => ({
    ...file,
    path: posix.join(prefix, file.path),
  }));
}

/** `out` is absolute. */
export async function rootsOfUnits(
  monolith: Monolith,
  divided: DividedCode,
  connector: Connector,
  out: string,
): Promise<Roots> {
  const environments = monolith.environments as readonly UnitEnvironment[];
  const first = required(environments[0], 'a unit');
  const { code, dealtOut } = withGeneratedCode(
    divided,
    environments.map(({ unit }) => unit),
  );
  const components = code.distribution.roots.map(({ name }) => name);
  const backends = backendsInCode({ monolith, code, components, out }, first);
  const directory = first.unit.sourceDirectory ?? first.unit.workingDirectory;
  const built = rootsFromCode(code, backends, connector, { directory, out });
  const carried = new Map(
    built.roots.map(({ name, files }) => [name, new Set(files.flatMap((file) => ('copyOf' in file ? file.path : [])))]),
  );
  const context: Context = {
    monolith,
    code,
    components,
    out,
    dealtOut,
    carried,
    root: code.config.root,
    home: monolith.directory,
  };
  const modules = built.roots.map((root) =>
    withMonolithVariable({ ...root, files: sharedFiles(context, first, root.files) }, '.'),
  );

  const units: ResolvedUnit[] = [];
  for (const environment of environments) units.push(...(await resolveUnits(context, environment, modules)));
  const roots = modules.map((root): Root => {
    const own = units.filter((one) => one.root === root);
    const runs = own.map((one) => ({
      name: one.environment.name,
      backend: backendOf(context, one),
      varFiles: [],
      backendConfig: [],
      unit: one.directory,
    }));
    const ignored = root.files.find(({ path }) => path === '.gitignore');
    const files = new Map(
      [...root.files, ...own.flatMap((one) => filesOfUnit(context, one, ignored))].map((file) => [file.path, file]),
    );
    return { ...root, backend: required(runs[0], 'a unit').backend, environments: runs, files: [...files.values()] };
  });

  const remarks = units.map(remarksOn);
  const isOutOfReach = (root: Root): boolean => first.unit.sourceDirectory === undefined && reachOf(root) > 1;
  const notices = [
    ...environments.flatMap((environment) => unitNotices(environment, dealtOut)),
    ...remarks.flatMap(({ notices }) => notices),
    ...modules.flatMap(noticeOfReach),
  ];
  return {
    ...{ roots, wires: built.wires },
    notices: [
      ...backends.notices,
      ...built.notices,
      ...new Map(notices.map((notice) => [JSON.stringify(notice), notice])).values(),
    ],
    problems: [
      ...backends.problems,
      ...built.problems,
      ...unitProblems(environments, monolith.rules, dealtOut),
      ...remarks.flatMap(({ problems }) => problems).slice(0, 1),
      ...sharedLocations(context, environments, roots),
      ...modules.filter(isOutOfReach).map(({ name }) => ({
        code: 'unit-unsupported',
        where: name,
        cause:
          "Its code reads modules or files from elsewhere in the downloaded source, which lies only in Terragrunt's cache.",
        remedy: 'Check the source out into the repository, and point `source` at that.',
      })),
    ],
  };
}
