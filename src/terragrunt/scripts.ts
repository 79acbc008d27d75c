import type { Root } from '../roots/model.js';
import type { OutputFile } from '../util/output-file.js';
import { readTemplate } from '../util/templates.js';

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
    ...['inputs.sh', 'inputs.awk'].map((path) => ({ path, text: readTemplate(`terragrunt/${path}`) })),
  ].map((file) => ({ ...file, path: `migration/support/${file.path}` }));
}

export function withRunbookSection(file: OutputFile): OutputFile {
  if (file.path !== 'migration/RUNBOOK.md' || !('text' in file)) return file;
  return { ...file, text: `${file.text}\n${readTemplate('terragrunt/runbook-section.md')}` };
}
