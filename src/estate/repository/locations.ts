// Where a root keeps its state and where a reader looks for one, in a form in which the two can be compared.
import { resolve } from 'node:path';
import { unique } from '../../base/collections.js';
import { forwardSlashes } from '../../base/paths.js';
import { publicSettings } from '../../terraform/backend/credentials.js';
import { kindOf, readerOf } from '../../terraform/backend/kinds.js';
import type { Backend, Settings, SettingValue } from '../../terraform/backend/model.js';
import { attributeOf } from '../../terraform/hcl/query.js';
import type { RootCode } from './model.js';
import {
  combinations,
  type Evaluate,
  evaluateAlone,
  evaluatorOfRoot,
  type Possible,
  UNKNOWN,
} from './possible-values.js';

function settingsFrom(value: Possible): SettingValue[] {
  if (typeof value === 'string') return [value];
  const entries = Object.entries(value).map(([name, inner]) =>
    inner.flatMap(settingsFrom).map((one): [string, SettingValue] => [name, one]),
  );
  return combinations(entries).map((chosen) => Object.fromEntries(chosen));
}

function locate(type: string, given: Settings, workspace: string | undefined, directory: string): string {
  const settings = publicSettings(type, given);
  const { required, locate: locationOf } = kindOf(type);
  const complete = { ...Object.fromEntries(required.map((name) => [name, UNKNOWN])), ...settings };
  const location = locationOf(readerOf(type, complete), workspace, complete);
  return type === 'local' ? forwardSlashes(resolve(directory, location)) : location;
}

/** The places in which a `terraform_remote_state` block with these arguments may look, in one workspace. */
export function locationsRead(
  types: readonly string[],
  configs: readonly Possible[],
  directory: string,
  workspace: string | undefined,
): string[] {
  const all = configs.flatMap(settingsFrom).filter((config): config is Settings => typeof config === 'object');
  return unique(types.flatMap((type) => all.map((settings) => locate(type, settings, workspace, directory))));
}

/** OpenTofu lets a backend's arguments read variables. */
function possibleSettings({ settings, declared, expressions = {} }: Backend, evaluate: Evaluate): Settings[] {
  const computed = Object.keys(expressions).map((name) => {
    const value = declared && attributeOf(declared.block.body, name)?.value;
    return [name, value ? evaluate(value) : [UNKNOWN]];
  });
  return settingsFrom(Object.fromEntries(computed)).map((some) => ({ ...settings, ...(some as Settings) }));
}

/** Where a root's states may be: in the default workspace, and in any other. */
export function locationsOf({ backends, config, directory }: RootCode): string[] {
  const evaluate = config ? evaluatorOfRoot(config) : evaluateAlone;
  const found = backends.flatMap((backend) =>
    possibleSettings(backend, evaluate).flatMap((settings) =>
      [undefined, UNKNOWN].map((workspace) => locate(backend.type, settings, workspace, directory)),
    ),
  );
  // With its whole name unknown, a state would match every reader of its store.
  return unique(found).filter((location) => !location.endsWith(`/${UNKNOWN}`));
}

function covers(pattern: string, location: string): boolean {
  if (!pattern.includes(UNKNOWN)) return false;
  const parts = pattern.split(UNKNOWN).map((part) => part.replace(/[^\w/]/g, '\\$&'));
  return new RegExp(`^${parts.join('[^/]*')}$`).test(location);
}

/** 2 when two lists share a location, 1 when they would with some values for what is unknown, and otherwise 0. */
export function likeness(read: readonly string[], kept: readonly string[]): number {
  if (read.some((location) => kept.includes(location))) return 2;
  const named = read.filter((location) => !location.endsWith(`/${UNKNOWN}`));
  return named.some((one) => kept.some((other) => covers(one, other) || covers(other, one))) ? 1 : 0;
}
