import type { OutputFile } from '../../../base/output-file.js';
import { readTemplate } from '../../../base/templates.js';
import type { Root } from '../../roots/model.js';

/** Lets `migrate.sh` give each root its inputs, so that the migration itself needs no Terragrunt. */
export function inputSupport(roots: readonly Root[]): OutputFile[] {
  const numbers = new Map(roots.map(({ name }, at) => [name, at + 1]));
  const rows = roots.flatMap(({ name, inputs = [] }) =>
    inputs.map(({ variable, component, output, json }) =>
      [numbers.get(name), numbers.get(component), output, variable, json ? 'json' : 'string'].join('\t'),
    ),
  );
  return [
    { path: 'inputs.tsv', text: rows.map((row) => `${row}\n`).join('') },
    ...['inputs.sh', 'inputs.awk'].map((path) => ({ path, text: readTemplate(`split/wirings/terragrunt/${path}`) })),
  ].map((file) => ({ ...file, path: `migration/support/${file.path}` }));
}

export function withRunbookSection(file: OutputFile): OutputFile {
  if (file.path !== 'migration/RUNBOOK.md' || !('text' in file)) return file;
  return { ...file, text: `${file.text}\n${readTemplate('split/wirings/terragrunt/runbook-section.md')}` };
}
