import { existsSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { StatesplitError } from '../base/diagnostic.js';
import { UNIT_FILE } from '../estate/terragrunt-unit.js';
import type { Backend } from '../terraform/backend/model.js';
import type { Engine } from '../terraform/config/engine.js';
import { refuseFenced } from '../terraform/state/fence.js';
import { MAX_STATE_BYTES, stateError } from '../terraform/state/problems.js';
import { readState, type StoredState } from '../terraform/state/read.js';
import { localStatePath, localWorkspaces } from './engine/workspace.js';
import { decryptState, pullState, type RootAccess } from './pull.js';

export interface StateSearch extends RootAccess {
  /** `--state`: a path from the current directory, or `-` for stdin. */
  readonly stateFlag?: string | undefined;
  /** Absent when the root declares none, or there is no code. */
  readonly backend?: Pick<Backend, 'type' | 'settings'> | undefined;
  /** Accept a state that a migration has fenced. */
  readonly allowFenced?: boolean | undefined;
}

export interface FoundState {
  readonly state: StoredState;
  /** How messages refer to it. */
  readonly name: string;
  /** Absolute. Absent when it was pulled or piped. */
  readonly file: string | undefined;
  /** It was a file that OpenTofu had to decrypt. A backend's state is decrypted unseen. */
  readonly encrypted: boolean;
}

const OTHER_WAYS = 'name a state file with --state FILE, or work from the code alone with --no-state.';

/** Finds the state as the engine would: `--state`, else the local backend's file, else `state pull`. */
export async function findState(search: StateSearch): Promise<FoundState> {
  const found = await locate(search);
  if (!search.allowFenced) refuseFenced(found.state, found.name);
  return found;
}

/** The bytes of `--state FILE`, or of stdin for `-`. */
export async function readStateBytes(path: string): Promise<Buffer> {
  if (path === '-') return readStdin();
  try {
    if (statSync(path).size > MAX_STATE_BYTES) throw stateError('state-too-large', path);
    return readFileSync(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    const cause = { ENOENT: 'There is no such file.', EISDIR: 'This is a directory, not a state file.' }[code];
    throw new StatesplitError({
      code: 'state-unreadable',
      where: path,
      cause: cause ?? `The file cannot be read (${code}).`,
      remedy: 'Give --state the path of a state file that you can read, or - to pipe one in.',
    });
  }
}

export function stateName(stateFlag: string): string {
  return stateFlag === '-' ? 'standard input' : stateFlag;
}

async function locate(search: StateSearch): Promise<FoundState> {
  const { stateFlag, backend, directory, workspace } = search;
  if (stateFlag !== undefined) {
    const file = stateFlag === '-' ? undefined : resolve(stateFlag);
    return fromFile(await readStateBytes(stateFlag), stateName(stateFlag), file, search);
  }
  if (backend && backend.type !== 'local') return fromBackend(backend.type, search);
  const file = localStatePath(directory, workspace, backend?.settings);
  if (!existsSync(file)) throw noLocalState(file, search);
  return fromFile(await readStateBytes(shown(file)), shown(file), file, search);
}

async function fromFile(
  bytes: Buffer,
  name: string,
  file: string | undefined,
  search: StateSearch,
): Promise<FoundState> {
  try {
    return { state: readState(bytes, name), name, file, encrypted: false };
  } catch (error) {
    const isEncrypted = error instanceof StatesplitError && error.diagnostics[0]?.code === 'state-encrypted';
    if (!isEncrypted || !statSync(search.directory, { throwIfNoEntry: false })?.isDirectory()) throw error;
    const engine: Engine = search.engine.kind === 'tofu' ? search.engine : { kind: 'tofu', command: 'tofu' };
    return {
      state: readState(await decryptState(bytes, { ...search, engine }, name), name),
      name,
      file,
      encrypted: true,
    };
  }
}

async function fromBackend(type: string, search: StateSearch): Promise<FoundState> {
  const name = `the state in the ${type} backend`;
  const bytes = await pullState(search, type);
  const state = bytes.some((byte) => byte > 0x20) ? readState(bytes, name) : undefined;
  if (state && (state.lineage || state.resources.length > 0)) return { state, name, file: undefined, encrypted: false };
  throw new StatesplitError({
    code: 'no-state',
    where: shown(search.directory),
    cause: `The ${type} backend holds no state for the workspace ${search.workspace}.`,
    remedy: `Check --workspace and --backend-config, ${OTHER_WAYS}`,
  });
}

function noLocalState(file: string, { directory, workspace, backend }: StateSearch): StatesplitError {
  const candidates = localWorkspaces(directory, backend?.settings);
  const others = candidates.filter((name) => existsSync(localStatePath(directory, name, backend?.settings)));
  const terragrunt = existsSync(join(directory, UNIT_FILE));
  return new StatesplitError({
    code: 'no-state',
    where: shown(file),
    cause: `There is no state here. The root uses the local backend, which keeps the workspace ${workspace} in this file.`,
    remedy:
      others.length > 0
        ? `Choose a workspace that has a state with --workspace (${others.join(', ')}), ${OTHER_WAYS}`
        : `${terragrunt ? 'Pipe `terragrunt state pull` into --state -' : 'Apply the root first'}, ${OTHER_WAYS}`,
  });
}

async function readStdin(): Promise<Buffer> {
  if (process.stdin.isTTY) {
    throw new StatesplitError({
      code: 'no-state',
      where: '--state -',
      cause: 'Nothing is piped to standard input.',
      remedy: 'Pipe a state in, as from `terraform state pull`, or name a file.',
    });
  }
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_STATE_BYTES) throw stateError('state-too-large', stateName('-'));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function shown(path: string): string {
  const near = relative(process.cwd(), resolve(path));
  return near.startsWith('..') || isAbsolute(near) ? path : near || '.';
}
