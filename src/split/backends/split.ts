import { posix } from 'node:path';
import type { Diagnostic } from '../../base/diagnostic.js';
import type { Notice } from '../../base/notice.js';
import { hclString } from '../../base/quote.js';
import type { Environment } from '../../estate/environment.js';
import { publicSettings } from '../../terraform/backend/credentials.js';
import { kindOf, readerOf, remoteWorkspace, STATE_FILE, WORKSPACE_DIRECTORY } from '../../terraform/backend/kinds.js';
import { describeLocation } from '../../terraform/backend/location.js';
import { DEFAULT_WORKSPACE, type Settings, type SettingValue } from '../../terraform/backend/model.js';
import { printPairs } from '../../terraform/backend/partial.js';
import { mapSettings, mergeSettings, sameSetting } from '../../terraform/backend/settings.js';
import type { BackendRequest, ComponentBackend, ComponentRequest } from './model.js';
import { backendNotices, backendProblems } from './review.js';

export interface BackendSplit {
  readonly request: BackendRequest;
  readonly components: ReadonlyMap<string, ComponentBackend>;
  readonly notices: readonly Notice[];
  /** A proposal can be shown in spite of these, but no root may be written. */
  readonly problems: readonly Diagnostic[];
  /** Present when the rules name environments. `request` and `components` are then the first one's. */
  readonly environments?: { readonly selector: Selector; readonly all: readonly EnvironmentBackends[] } | undefined;
}

/** How a root's code knows which environment it is in. */
export interface Selector {
  /** An expression that gives each environment's `key`. */
  readonly code: string;
  /** The variable that it reads, unless the workspace is enough. */
  readonly variable?: string | undefined;
}

export interface EnvironmentBackends extends BackendSplit {
  readonly environment: Environment;
  readonly name: string;
  readonly key: string;
}

/** A path that was relative to the monolith, as a new root must spell it. */
function rebase(value: SettingValue, monolithFromRoot: string): SettingValue {
  if (Array.isArray(value)) return value.map((item) => rebase(item, monolithFromRoot));
  return typeof value !== 'string' || /^($|[/~\\$]|[A-Za-z]:)/.test(value)
    ? value
    : posix.join(monolithFromRoot, value);
}

function rebased({ backend, monolithFromRoot }: BackendRequest, settings: Settings, keep: boolean): Settings {
  if (backend.type !== 'local') {
    const paths = kindOf(backend.type).paths ?? [];
    return mapSettings(settings, (value, name) => (paths.includes(name) ? rebase(value, monolithFromRoot) : value));
  }
  const all = keep ? { path: STATE_FILE, workspace_dir: WORKSPACE_DIRECTORY, ...settings } : settings;
  return mapSettings(all, (value) =>
    keep || posix.normalize(String(value)).startsWith('../') ? rebase(value, monolithFromRoot) : value,
  );
}

/** Carries a change at either end of a value into the expression that gave it, so that it still follows its variables. */
function editExpression(
  code: string,
  before: SettingValue | undefined,
  after: SettingValue | undefined,
): string | undefined {
  if (sameSetting(before, after)) return code;
  if (typeof before !== 'string' || typeof after !== 'string') return undefined;
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared++;
  const [oldEnd = '', newEnd = ''] = [before, after].map((text) => hclString(text.slice(shared)).slice(1));
  const template = /^[\w.]+$/.test(code) ? `"\${${code}}"` : code;
  const fits = template.startsWith('"') && template.endsWith(oldEnd) && !oldEnd.includes('}');
  if (fits) return `${template.slice(0, -oldEnd.length)}${newEnd}`;
  // In "states/${var.env}.tfstate" the new directory goes after the part that is written out.
  const cut = before.lastIndexOf('/') + 1;
  const [oldStart = '', newStart = ''] = [before.slice(0, cut), after.slice(0, cut - before.length)].map((text) =>
    hclString(text).slice(0, -1),
  );
  const startFits = template.startsWith(oldStart) && after.endsWith(before.slice(cut)) && cut < before.length;
  return startFits ? newStart + template.slice(oldStart.length) : undefined;
}

function workspaceOf(
  request: BackendRequest,
  keep: boolean,
  settings: Settings,
): Pick<ComponentBackend, 'workspace' | 'followsWorkspace'> {
  const { backend, workspace, workspaces } = request;
  if (backend.type === 'cloud') return { workspace: remoteWorkspace(settings, workspace), followsWorkspace: false };
  const named = backend.type === 'remote' && remoteWorkspace(settings, '') === remoteWorkspace(settings, 'other');
  if (backend.type === 'http' || named) return { workspace: DEFAULT_WORKSPACE, followsWorkspace: false };
  if (workspaces === 'keep') return { workspace, followsWorkspace: true };
  return { workspace: keep ? workspace : DEFAULT_WORKSPACE, followsWorkspace: false };
}

function splitOne(request: BackendRequest, { name, keep, backend: rule }: ComponentRequest): ComponentBackend {
  const { backend: monolith, workspace, workspaces } = request;
  const { type } = monolith;
  const inherited = publicSettings(type, monolith.settings);
  const overrides = publicSettings(type, rule);
  const names = workspaces === 'directory' && workspace !== DEFAULT_WORKSPACE ? [workspace, name] : [name];
  const derivation = { read: readerOf(type, inherited), settings: inherited, names, workspace, overrides };
  const derived = keep ? {} : kindOf(type).derive(derivation);
  const settings = mergeSettings(rebased(request, { ...inherited, ...derived }, keep), overrides);

  // An expression that gave a credential goes with it.
  const safe = publicSettings(type, { ...monolith.expressions, ...monolith.settings });
  const expressions = mapSettings(monolith.expressions ?? {}, (code, setting) => {
    const before = monolith.settings[setting];
    const stays = setting in safe && !(setting in overrides) && sameSetting(before, inherited[setting]);
    return stays ? editExpression(String(code), before, settings[setting]) : undefined;
  }) as Record<string, string>;

  const backend = { ...monolith, settings, expressions };
  const selected = workspaceOf(request, keep, settings);
  const location = describeLocation(backend, selected.workspace);
  const own = mapSettings(settings, (value, setting) =>
    kindOf(type).blocks?.includes(setting) || (!(setting in derived) && sameSetting(value, inherited[setting]))
      ? undefined
      : value,
  );
  return {
    backend,
    ...selected,
    keep,
    location: type === 'local' && !/^(\/|[A-Za-z]:)/.test(location) ? posix.join(name, location) : location,
    ownSettings: printPairs(own),
  };
}

/** Gives each component a backend of its own. Partial configuration is written out, so that a plain `init` works. */
export function splitBackend(request: BackendRequest): BackendSplit {
  const components = new Map(request.components.map((component) => [component.name, splitOne(request, component)]));
  return {
    request,
    components,
    notices: backendNotices(request, components),
    problems: backendProblems(request, components),
  };
}
