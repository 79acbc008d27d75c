import { isAbsolute, posix, resolve } from 'node:path';
import { at, groupBy, required } from '../../base/collections.js';
import { pathBetween } from '../../base/paths.js';
import { hclString } from '../../base/quote.js';
import { lineEndOf } from '../../base/text.js';
import type { StateRead } from '../../estate/repository/model.js';
import { remoteWorkspace, STATE_FILE, WORKSPACE_DIRECTORY } from '../../terraform/backend/kinds.js';
import { type Backend, DEFAULT_WORKSPACE } from '../../terraform/backend/model.js';
import { textSetting, textsIn } from '../../terraform/backend/settings.js';
import type { Expression } from '../../terraform/hcl/ast.js';
import { applyEdits, type Edit, type FileEdit, replaceCode } from '../../terraform/hcl/edit.js';
import { whereIs } from '../../terraform/hcl/position.js';
import { printStep } from '../../terraform/hcl/print.js';
import { attributeOf, unwrap, valueUnder } from '../../terraform/hcl/query.js';
import { identifierFrom, type Names } from '../layout/names.js';
import { repointSetting } from './repoint-setting.js';

/** Where a root is found in one environment: its directory, which is absolute, and the settings of its backend. */
export interface RootLocation {
  readonly directory: string;
  readonly backend: Pick<Backend, 'type' | 'settings'>;
  readonly workspace: string;
}

/** A new root that has some of the monolith's outputs. */
export interface Successor {
  readonly name: string;
  readonly outputs: ReadonlySet<string>;
  readonly isUnit: boolean;
  readonly environments: readonly { readonly from: RootLocation; readonly to: RootLocation }[];
}

/** Why a block cannot be rewired. Completes "It still reads the monolith's last outputs, because". */
type Obstacle = string;

/** The settings by which a reader finds a root's state in one workspace without naming that workspace, by dotted name. */
function settingsFor(
  { kind, reader }: StateRead,
  { directory, backend, workspace }: RootLocation,
): Map<string, string> {
  const fromReader = (path: string): string =>
    isAbsolute(path) ? path : pathBetween(reader.directory, resolve(directory, path));
  if (kind !== 'remote-state') return new Map([['config_path', fromReader('.')]]);
  const { type, settings } = backend;
  if (type === 'cloud') return new Map([['workspaces.name', remoteWorkspace(settings, workspace)]]);
  if (type === 's3' && workspace !== DEFAULT_WORKSPACE) {
    const prefix = textSetting(settings, 'workspace_key_prefix') || 'env:';
    return new Map(textsIn(settings)).set('key', `${prefix}/${workspace}/${textSetting(settings, 'key')}`);
  }
  if (type !== 'local') return new Map(textsIn(settings));
  const [file, states] = [
    textSetting(settings, 'path') || STATE_FILE,
    textSetting(settings, 'workspace_dir') || WORKSPACE_DIRECTORY,
  ];
  const path = workspace === DEFAULT_WORKSPACE ? file : posix.join(states, workspace, STATE_FILE);
  return new Map([
    ['path', fromReader(path)],
    ['workspace_dir', fromReader(states)],
  ]);
}

/** Looks into `merge()`, whose last object with a key gives its value. */
function valueAt(written: Expression | undefined, [name, ...rest]: readonly string[]): Expression | undefined {
  if (!written || name === undefined) return written;
  const value = unwrap(written);
  const objects = value.kind === 'call' && value.name === 'merge' ? value.args : [value];
  return valueAt(objects.flatMap((object) => valueUnder(object, name) ?? []).at(-1), rest);
}

/** The edits that point a reader's block at one new root. */
function repoint(read: StateRead, { name, environments, isUnit }: Successor): Edit[] | Obstacle {
  const { file, block } = read.declared;
  if (read.kind !== 'remote-state' && !isUnit) return `${name} is not a Terragrunt unit`;
  if (attributeOf(block.body, 'workspace') && environments.some(({ from, to }) => from.workspace !== to.workspace))
    return `it names a workspace, and ${name} uses another`;
  // A reader may spell out a workspace's own location, or give that of the default one and name the workspace.
  const asDefault = environments
    .filter(({ from, to }) => from.workspace === to.workspace)
    .map(({ from, to }) => ({
      from: { ...from, workspace: DEFAULT_WORKSPACE },
      to: { ...to, workspace: DEFAULT_WORKSPACE },
    }));
  const moves = [...environments, ...asDefault].flatMap(({ from, to }) => {
    const old = settingsFor(read, from);
    return Array.from(settingsFor(read, to), ([setting, value]) => ({
      setting,
      from: old.get(setting) ?? '',
      to: value,
    }));
  });
  const changing = [...groupBy(moves, ({ setting }) => setting)].filter(([, all]) =>
    all.some(({ from, to }) => from !== to),
  );
  const config = attributeOf(block.body, 'config')?.value;
  const edits: Edit[] = [];
  for (const [setting, relocations] of changing) {
    const value =
      read.kind === 'remote-state' ? valueAt(config, setting.split('.')) : attributeOf(block.body, setting)?.value;
    const own = value ? repointSetting(file, value, relocations) : [];
    if (!own) return `its ${setting} is computed elsewhere`;
    edits.push(...own);
  }
  return edits.length > 0 || changing.length === 0 ? edits : 'its settings are computed elsewhere';
}

function obstacleTo(read: StateRead, needed: readonly Successor[]): Obstacle | undefined {
  const { kind, module, producer, wholeUses, declared } = read;
  if (!producer) return 'it may mean another root as well';
  if (module) return `it lies in ${module}, which other roots may call`;
  if (kind === 'order') return 'it is a list of paths';
  if (wholeUses.length > 0)
    return `${whereIs(at(wholeUses, 0).file, at(wholeUses, 0).span)} takes the outputs as a whole`;
  if (needed.length === 0) return 'it reads no output that a new root has';
  const isRepeated = ['count', 'for_each'].some((name) => attributeOf(declared.block.body, name));
  if (needed.length > 1 && (isRepeated || declared.file.syntax === 'json'))
    return 'it would have to become several blocks';
  return undefined;
}

/**
 * Points a block that reads the monolith at the roots that now have the outputs. The block keeps its name for one of
 * them, and a copy stands after it for each other. `names` hands out the labels of the reader's blocks of this kind.
 */
export function rewireReader(read: StateRead, successors: readonly Successor[], names: Names): FileEdit[] | Obstacle {
  const { file, block } = read.declared;
  const usesOf = groupBy(read.uses, ({ output }) => successors.find(({ outputs }) => outputs.has(output)));
  const isFixed = (root: Successor): boolean => usesOf.get(root)?.some(({ span }) => !span) === true;
  const needed = successors.filter((root) => usesOf.has(root)).sort((a, b) => Number(isFixed(b)) - Number(isFixed(a)));
  const lost = usesOf.get(undefined)?.find(({ optional }) => !optional);
  const obstacle = lost ? `no new root has the output ${lost.output}` : obstacleTo(read, needed);
  if (obstacle) return obstacle;
  if (needed.slice(1).some(isFixed)) return 'it looks up outputs of several roots by name';

  const [label, labelSpan] = [at(block.labels, block.labels.length - 1), at(block.labelSpans, block.labels.length - 1)];
  const edits: FileEdit[] = [];
  const copies: string[] = [];
  for (const root of needed) {
    const own = repoint(read, root);
    if (typeof own === 'string') return own;
    if (root === needed[0]) {
      edits.push(...own.map((edit) => ({ file, edit })));
      continue;
    }
    const name = names.claim(identifierFrom(`${label}_${root.name}`));
    copies.push(applyEdits(file.text, [...own, { ...labelSpan, text: hclString(name) }], block));
    for (const { file: holder, span, output } of usesOf.get(root) ?? []) {
      const code = `${read.address.slice(0, -label.length)}${name}.outputs${printStep(output)}`;
      edits.push({ file: holder, edit: replaceCode(holder, required(span, output), code) });
    }
  }
  const gap = lineEndOf(file.text).repeat(2);
  return [
    ...edits,
    { file, edit: { start: block.end, end: block.end, text: copies.map((copy) => gap + copy).join('') } },
  ];
}
