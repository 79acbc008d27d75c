import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { WireInput } from '../../split/roots/connections.js';
import { printValues, valuesOf } from '../../split/wirings/terragrunt/values.js';
import type { RawOutput } from '../../terraform/state/write.js';
import { RehearsalFailure } from './rehearsal.js';

/** Linux starts no program with a longer environment variable, and Terragrunt passes each input in one. */
const MOST_VARIABLE_BYTES = 128 * 1024;

/** It is made empty at once, since `init` may read it before the roots upstream are planned. */
export function inputFile(scratch: string, root: string): string {
  const file = join(scratch, `inputs-of-${root}.tfvars.json`);
  writeFileSync(file, '{}', { mode: 0o600 });
  return file;
}

export function writeInputs(
  file: string,
  inputs: readonly WireInput[],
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
