import { posix } from 'node:path';
import type { OutputFile } from '../../../base/output-file.js';
import { readTemplate } from '../../../base/templates.js';
import { readHcl } from '../../../terraform/config/files.js';
import type { WireInput } from '../../roots/connections.js';
import { requireGenerated } from '../../roots/generated-files.js';
import type { Root } from '../../roots/model.js';
import type { Wiring } from '../wiring.js';
import { connectByInputs } from './connect.js';
import { inputsOfUnit, UNIT_FILE } from './read-unit.js';
import { withUnits } from './unit.js';

/** Lets `migrate.sh` give each root its inputs, so that the migration itself needs no Terragrunt. */
function scriptFiles(roots: readonly Root[]): OutputFile[] {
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

export const terragrunt: Wiring = {
  title: 'Terragrunt',
  description: 'Terragrunt passes the values and keeps the order.',
  runsInCopy: true,
  connect: connectByInputs,
  complete: withUnits,
  scriptFiles,
  runbookSection: 'split/wirings/terragrunt/runbook-section.md',
  program: 'terragrunt',
  inputsOf(out, tree, root): WireInput[] {
    const path = posix.join(root, UNIT_FILE);
    requireGenerated(out, tree, path, 'root-missing');
    return inputsOfUnit(readHcl(tree, path));
  },
  notCovered: ['Terragrunt itself: the roots were planned in place, with the inputs that it would pass'],
  dailyUse: () => 'Values cross through `dependency` blocks, and `terragrunt run --all plan` keeps the order.',
};
