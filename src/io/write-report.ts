import { statSync, writeFileSync } from 'node:fs';
import { StatesplitError } from '../base/diagnostic.js';
import { replaceFile } from './replace-file.js';

export function writeReport(path: string, text: string): void {
  const refusal = (cause: string): StatesplitError =>
    new StatesplitError({ code: 'cannot-write', where: `--out ${path}`, cause, remedy: 'Name another file.' });
  if (/\.(tf|tofu|tfvars)(\.json)?$|\.tfstate($|\.)/.test(path))
    throw refusal('A report must not replace code, values or a state.');
  try {
    // A pipe or a device, such as /dev/stdout, must be written to and not replaced.
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) writeFileSync(path, text);
    else replaceFile(path, text);
  } catch (error) {
    throw refusal(`The report could not be written (${(error as NodeJS.ErrnoException).code}).`);
  }
}
