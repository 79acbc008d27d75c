// What the scripts and `verify` know of a move. It is stored as `migration/move.json`.
import { isAbsolute, posix, resolve } from 'node:path';
import { at } from '../../base/collections.js';
import { pathBetween } from '../../base/paths.js';
import type { Environment } from '../../estate/environment.js';
import { credentialsLeftOut, publicSettings } from '../../terraform/backend/credentials.js';
import { kindOf, readerOf } from '../../terraform/backend/kinds.js';
import { describeLocation } from '../../terraform/backend/location.js';
import { printPairs, withoutCredentials } from '../../terraform/backend/partial.js';
import { mapSettings } from '../../terraform/backend/settings.js';
import { COMMAND_LINE_VALUES } from '../../terraform/config/value-files.js';
import type { Migration } from '../migration/model.js';
import type { Fence, Move, RootWiring, TouchedRoot } from './model.js';

export const MOVE_FILE = 'migration/move.json';

/** A root's code on one side of the move. */
export interface RecordedCode {
  /** Its place in the apply order. */
  readonly position: number;
  /** Its `terraform_remote_state` blocks that read an earlier root of this move, each with that root's name. */
  readonly remoteStates: readonly { readonly name: string; readonly component: string }[];
  readonly variables: readonly string[];
}

export interface RecordedRoot extends Pick<TouchedRoot, 'role' | 'isNew' | 'isRetired' | 'units' | 'secretFiles'> {
  readonly name: string;
  /** Relative to `OUT/migration`. */
  readonly directory: string;
  readonly before: RecordedCode;
  readonly after: RecordedCode;
  /** What the move changed. The earlier text of each that `existed` is kept, as `formerFile` says. */
  readonly files: readonly { readonly path: string; readonly existed: boolean }[];
}

/** One root in one environment. Paths are relative to the root. */
export interface RecordedState
  extends Pick<
    Migration['monolith'],
    'workspace' | 'backendConfig' | 'backendType' | 'location' | 'encrypted' | 'credentials'
  > {
  readonly varFiles: readonly string[];
  readonly formerVarFiles: readonly string[];
  /** `name=value` for the settings that make this state the root's own. They follow an operator's `--backend-config`. */
  readonly ownSettings: readonly string[];
  /** Empty for a state that was not read. */
  readonly lineage: string;
  /** The fences that it held, with their ids. A rollback puts them back. */
  readonly formerFences: readonly (Fence & { readonly id: string })[];
}

export interface MoveRecord extends Pick<Migration, 'engine'> {
  readonly formatVersion: 1;
  readonly id: string;
  readonly fence: Fence;
  /** The source comes first. */
  readonly roots: readonly RecordedRoot[];
  /** `states` is in the order of `roots`. */
  readonly environments: readonly { readonly name?: string | undefined; readonly states: readonly RecordedState[] }[];
}

/** Under `OUT/migration`. The suffix keeps tools from taking the folder for a root. */
export const formerFile = (root: number, path: string): string => `before/${root}/${path}.old`;

function stateOf(
  { path, root, varFiles, before }: TouchedRoot,
  environment: Environment,
  index: number,
): RecordedState {
  const { backend, workspace, state } = environment;
  const { type } = backend;
  const location = describeLocation(backend, workspace);
  const settings = publicSettings(type, backend.settings);
  const own = kindOf(type).derive({ read: readerOf(type, settings), settings, names: ['x'], workspace, overrides: {} });
  const onDisk = (paths: readonly string[]): string[] => paths.filter((path) => path !== COMMAND_LINE_VALUES);
  const idOf = (name: string): string =>
    String(state?.resources.find(({ address }) => address.name === name)?.instances[0]?.attributes().id ?? '');
  return {
    workspace,
    varFiles: onDisk(varFiles[Math.min(index, root.environments.length - 1)] ?? []),
    formerVarFiles: onDisk(environment.varFiles),
    backendConfig: withoutCredentials(type, environment.backendConfig),
    ownSettings: printPairs(
      mapSettings(own, (_, name) =>
        backend.declared && !kindOf(type).blocks?.includes(name) ? settings[name] : undefined,
      ),
    ),
    backendType: type,
    location: type === 'local' && !isAbsolute(location) ? posix.join(path, location) : location,
    encrypted: backend.encrypted === true || environment.stateEncrypted,
    credentials: credentialsLeftOut(backend),
    lineage: state?.lineage ?? '',
    formerFences: before.fences.map((fence) => ({ ...fence, id: idOf(fence.name) })),
  };
}

/** `out` is absolute. */
export function recordOf({ id, fence, roots }: Move, out: string): MoveRecord {
  const { root: source } = at(roots, 0);
  const codeOf = (side: 'before' | 'after', { position, reads, variables }: RootWiring): RecordedCode => ({
    position,
    remoteStates: [...reads].flatMap(([name, directory]) => {
      const producer = roots.find(({ root }) => root.directory === directory);
      return producer && producer[side].position < position && !(side === 'after' && producer.isRetired)
        ? { name, component: producer.path }
        : [];
    }),
    variables,
  });
  return {
    formatVersion: 1,
    id,
    fence,
    engine: source.engine,
    roots: roots.map(({ path, root, role, isNew, isRetired, units, secretFiles, before, after, changes }) => ({
      ...{ name: path, directory: pathBetween(resolve(out, 'migration'), root.directory), role, isNew, isRetired },
      ...{ units, secretFiles, before: codeOf('before', before), after: codeOf('after', after) },
      files: changes.map((change) => ({ path: change.path, existed: change.before !== undefined })),
    })),
    environments: source.environments.map(({ name }, index) => ({
      name,
      states: roots.map((touched) => {
        const { environments } = touched.root;
        return stateOf(touched, environments.find((one) => one.name === name) ?? environments[0], index);
      }),
    })),
  };
}
