import type { Value } from '../hcl/literal.js';
import type { Settings, SettingValue } from './model.js';

export function isSettings(value: SettingValue | undefined): value is Settings {
  return typeof value === 'object' && !Array.isArray(value);
}

/** A setting as text; empty when it is unset. */
export function textSetting(settings: Settings, name: string): string {
  const value = settings[name];
  return value === undefined || typeof value === 'object' ? '' : String(value);
}

export function nestedSettings(settings: Settings, name: string): Settings {
  const value = settings[name];
  return isSettings(value) ? value : {};
}

/** Drops nulls, which mean "unset" to a backend. */
export function toSetting(value: Value | undefined): SettingValue | undefined {
  if (typeof value !== 'object' || value === null) return value ?? undefined;
  if (Array.isArray(value)) return value.map(toSetting).filter((item) => item !== undefined);
  return mapSettings(value as Settings, toSetting);
}

/** A setting that `change` makes undefined is left out. */
export function mapSettings(
  settings: Settings,
  change: (value: SettingValue, name: string) => SettingValue | undefined,
): Settings {
  const entries = Object.entries(settings).map(([name, value]) => [name, change(value, name)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Objects are merged key by key, so that overriding a role keeps its session name. */
export function mergeSettings(base: Settings, over: Settings): Settings {
  const merged = mapSettings(over, (value, name) =>
    isSettings(value) ? mergeSettings(nestedSettings(base, name), value) : value,
  );
  return { ...base, ...merged };
}

/** The engine converts between strings, numbers and bools, so `"true"` equals `true`. */
export function sameSetting(a: SettingValue | undefined, b: SettingValue | undefined): boolean {
  if (typeof a !== 'object' || typeof b !== 'object') {
    return typeof a !== 'object' && typeof b !== 'object' && a?.toString() === b?.toString();
  }
  const [left, right] = [a as Settings, b as Settings];
  const names = Object.keys(left);
  return names.length === Object.keys(right).length && names.every((name) => sameSetting(left[name], right[name]));
}

/** The texts among settings, by dotted name: `key`, `workspaces.name`. */
export function textsIn(settings: Settings, prefix: string = ''): [string, string][] {
  return Object.entries(settings).flatMap(([name, value]): [string, string][] => {
    if (isSettings(value)) return textsIn(value, `${prefix}${name}.`);
    return typeof value === 'string' ? [[prefix + name, value]] : [];
  });
}
