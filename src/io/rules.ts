import { statSync } from 'node:fs';
import { join } from 'node:path';
import { StatesplitError } from '../base/diagnostic.js';
import { NO_RULES, RULES_FILE_NAME, type Rules } from '../estate/rules/model.js';
import { diskTree } from './source-tree.js';

/** `given` is a rules file, or rules that are already read. It defaults to the file in the directory. */
export async function readRules(directory: string, given: string | Rules | undefined): Promise<Rules> {
  if (typeof given === 'object') return given;
  const path = given ?? join(directory, RULES_FILE_NAME);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
    if (given === undefined) return NO_RULES;
    throw new StatesplitError({
      code: 'no-rules',
      where: `--rules ${path}`,
      cause: 'There is no such file.',
      remedy: 'Correct the path, or make one with `statesplit wizard`.',
    });
  }
  const { parseRules } = await import('../estate/rules/parse.js');
  return parseRules(diskTree('.').read(path), given ?? RULES_FILE_NAME);
}
