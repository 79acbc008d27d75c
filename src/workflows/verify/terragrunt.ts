import { writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { StatesplitError } from '../../base/diagnostic.js';
import { diskTree } from '../../io/source-tree.js';
import type { Input } from '../../split/roots/wiring.js';
import { inputsOfUnit, UNIT_FILE } from '../../split/wirings/terragrunt/read-unit.js';
import { printValues, valuesOf } from '../../split/wirings/terragrunt/values.js';
import { readHcl } from '../../terraform/config/files.js';
import type { RawOutput } from '../../terraform/state/write.js';
import { RehearsalFailure } from './rehearsal.js';

/** Linux starts no program with a longer environment variable, and Terragrunt passes each input in one. */
const MOST_VARIABLE_BYTES = 128 * 1024;

export function inputsOf(out: string, root: string): Input[] {
  const [tree, path] = [diskTree(out), posix.join(root, UNIT_FILE)];
  if (tree.kind(path) === 'file') return inputsOfUnit(readHcl(tree, path));
  throw new StatesplitError({
    code: 'root-missing',
    where: join(out, path),
    cause: 'This file of the split is missing.',
    remedy: 'Restore it, or run `statesplit generate` again.',
  });
}

/** It is made empty at once, since `init` may read it before the roots upstream are planned. */
export function inputFile(vault: string, root: string): string {
  const file = join(vault, `inputs-of-${root}.tfvars.json`);
  writeFileSync(file, '{}', { mode: 0o600 });
  return file;
}

export function writeInputs(
  file: string,
  inputs: readonly Input[],
  published: ReadonlyMap<string, readonly RawOutput[]>,
): void {
  const values = valuesOf(inputs, published);
  for (const { variable, component, output, value } of values) {
    if (value === undefined)
      throw new RehearsalFailure(`It reads the output ${output} of ${component}, whose plan gives that no value.`);
    if (Buffer.byteLength(`TF_VAR_${variable}=${value}`) >= MOST_VARIABLE_BYTES) {
      throw new RehearsalFailure(
        `The input ${variable} is over 128 KiB, too long for an environment variable.\nPut its readers in ${component}, or use --wiring remote-state.`,
      );
    }
  }
  writeFileSync(file, printValues(values));
}
