import { collecting, StatesplitError } from '../../base/diagnostic.js';
import { isIdentifier } from '../hcl/cursor.js';
import { literalValue } from '../hcl/literal.js';
import { parseStandalone } from '../hcl/parse.js';
import { printValue } from '../hcl/print.js';
import { publicSettings } from './credentials.js';
import type { Settings, SettingValue } from './model.js';
import { toSetting } from './settings.js';

function parseValue(text: string): SettingValue {
  if (text === 'true' || text === 'false') return text === 'true';
  const expression = /^\s*[[{]/.test(text) ? collecting([], () => parseStandalone('', text)) : undefined;
  return (expression && toSetting(literalValue(expression))) ?? text;
}

/** Reads `-backend-config=name=value`. The engine takes a list or an object as HCL, and all else as it stands. */
export function parsePair(pair: string): Settings {
  const cut = pair.indexOf('=');
  const [name, text] = [pair.slice(0, cut).trim(), pair.slice(cut + 1)];
  // What stands there is not repeated: it may be a connection string.
  if (cut < 1 || !isIdentifier(name)) {
    throw new StatesplitError({
      code: 'bad-backend-config',
      where: '--backend-config',
      cause: 'A setting does not start with a name.',
      remedy: 'Give a file, or NAME=VALUE.',
    });
  }
  return { [name]: name === 'credentials' ? text : parseValue(text) };
}

export function printPairs(settings: Settings): string[] {
  return Object.entries(settings).map(
    ([name, value]) => `${name}=${typeof value === 'object' ? printValue(value) : value}`,
  );
}

/** `-backend-config` arguments as they may be stored. Files stay, since only their paths are stored. */
export function withoutCredentials(type: string, backendConfig: readonly string[]): string[] {
  return backendConfig.flatMap((item) =>
    item.includes('=') ? printPairs(publicSettings(type, parsePair(item))) : [item],
  );
}
