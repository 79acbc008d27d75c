import { StatesplitError } from '../../../base/diagnostic.js';
import { isObject, listOrEmpty, objectOrEmpty, stringsIn } from '../../../terraform/state/values.js';

/** Under OUT: the files to put into the monolith, and what `verify` must know to rehearse that. */
export const RETIRED_CODE = 'migration/monolith';
export const RETIREMENT_FILE = 'migration/retirement.json';

export interface Retirement {
  /** The monolith's files that are to be deleted. */
  readonly obsolete: readonly string[];
  readonly remoteStates: readonly { readonly name: string; readonly component: string }[];
  /** The variable by which the monolith's new code learns the environment's name, if it needs to. */
  readonly variable?: string | undefined;
}

export function printRetirement({ obsolete, remoteStates, variable }: Retirement): string {
  return `${JSON.stringify({ formatVersion: 1, obsolete, remoteStates, variable }, null, 2)}\n`;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function parseRetirement(text: string): Retirement {
  const stored = objectOrEmpty(parsed(text));
  const obsolete = stringsIn(stored.obsolete);
  if (stored.formatVersion !== 1 || obsolete.some((name) => /[/\\]/.test(name))) {
    throw new StatesplitError({
      code: 'bad-migration',
      where: RETIREMENT_FILE,
      cause: 'The file is damaged, or a newer statesplit wrote it.',
      remedy: 'Restore it from version control, or run `statesplit generate` again.',
    });
  }
  const remoteStates = listOrEmpty(stored.remoteStates)
    .filter(isObject)
    .map(({ name, component }) => ({ name: String(name), component: String(component) }));
  return { obsolete, remoteStates, variable: stringsIn([stored.variable])[0] };
}
