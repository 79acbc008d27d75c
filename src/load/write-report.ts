import { mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { StatesplitError } from '../diagnostics/diagnostic.js';

export function writeReport(path: string, text: string): void {
  const refusal = (cause: string): StatesplitError =>
    new StatesplitError({ code: 'cannot-write', where: `--out ${path}`, cause, remedy: 'Name another file.' });
  if (/\.(tf|tofu|tfvars)(\.json)?$|\.tfstate($|\.)/.test(path))
    throw refusal('A report must not replace code, values or a state.');
  const draft = `${path}.${process.pid}.tmp`;
  try {
    // A pipe or a device, such as /dev/stdout, must be written to and not replaced.
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) writeFileSync(path, text);
    else {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(draft, text);
      renameSync(draft, path);
    }
  } catch (error) {
    if (statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory()) rmSync(draft, { force: true });
    throw refusal(`The report could not be written (${(error as NodeJS.ErrnoException).code}).`);
  }
}
