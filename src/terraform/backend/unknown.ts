// Partial configuration that statesplit was not given. The new blocks stay partial, and readers take variables.
import { unique } from '../../base/collections.js';
import { kindOf } from './kinds.js';
import type { Backend } from './model.js';

/** No location can be made up for a component without these. */
export const INDISPENSABLE: ReadonlySet<string> = new Set(['address', 'workspaces']);

/** The scripts know this prefix too. */
export const variableFor = (setting: string): string => `sibling_state_${setting}`;

function absent(names: readonly string[], { settings, expressions = {} }: Backend): string[] {
  return names.filter((name) => !(name in settings || name in expressions));
}

export function missingSettings(backend: Backend): string[] {
  return absent(kindOf(backend.type).required, backend);
}

/** The settings that a reader of this backend must take from variables. */
export function unknownSettings(backend: Backend): string[] {
  const missing = missingSettings(backend);
  return missing.length === 0 ? [] : [...missing, ...absent(kindOf(backend.type).usual ?? [], backend)];
}

export function unknownInAny(components: ReadonlyMap<string, { readonly backend: Backend }>): string[] {
  return unique([...components.values()].flatMap(({ backend }) => unknownSettings(backend)));
}
