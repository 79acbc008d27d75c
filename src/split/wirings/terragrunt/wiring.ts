import { posix } from 'node:path';
import type { OutputFile } from '../../../base/output-file.js';
import { readTemplate } from '../../../base/templates.js';
import { UNIT_FILE } from '../../../estate/terragrunt-unit.js';
import { readHcl } from '../../../terraform/config/files.js';
import type { WireInput } from '../../roots/connections.js';
import { requireGenerated } from '../../roots/generated-files.js';
import { isOfUnit, type Root, type Roots } from '../../roots/model.js';
import type { Wiring } from '../wiring.js';
import { connectByInputs } from './connect.js';
import { BUCKET_SETTINGS } from './from-unit/bucket-settings.js';
import { inputsOfUnit } from './read-unit.js';
import { withUnits } from './unit.js';

const UNIT_SUPPORT = ['terragrunt.sh', 'read-unit.awk', 'print-environment.awk', 'without-siblings.awk'];

/** Lets `migrate.sh` give each root its inputs, so that the migration itself needs no Terragrunt. */
function scriptFiles(roots: readonly Root[]): OutputFile[] {
  const numbers = new Map(roots.map(({ name }, at) => [name, at + 1]));
  const rows = roots.flatMap(({ name, inputs = [] }) =>
    inputs.map(({ variable, component, output, json }) =>
      [numbers.get(name), numbers.get(component), output, variable, json ? 'json' : 'string'].join('\t'),
    ),
  );
  const ofUnits = roots.some(isOfUnit);
  const names = ['inputs.sh', 'inputs.awk', ...(ofUnits ? UNIT_SUPPORT : [])];
  return [
    ...(ofUnits ? [{ path: 'bucket-settings.txt', text: `${BUCKET_SETTINGS.source}\n` }] : []),
    { path: 'inputs.tsv', text: rows.map((row) => `${row}\n`).join('') },
    ...names.map((path) => ({ path, text: readTemplate(`split/wirings/terragrunt/${path}`) })),
  ].map((file) => ({ ...file, path: `migration/support/${file.path}` }));
}

export const terragrunt: Wiring = {
  title: 'Terragrunt',
  description: 'Terragrunt passes the values and keeps the order.',
  runsInCopy: true,
  connect: connectByInputs,
  complete: withUnits,
  async splitUnits({ monolith, code }, out): Promise<Roots | undefined> {
    if (!code || !monolith.environments[0].unit) return undefined;
    return (await import('./from-unit/roots.js')).rootsOfUnits(monolith, code, terragrunt, out);
  },
  scriptFiles,
  runbookSection: 'split/wirings/terragrunt/runbook-section.md',
  unitRunbookSection: 'split/wirings/terragrunt/units-runbook-section.md',
  program: 'terragrunt',
  inputsOf(out, tree, root): WireInput[] {
    const path = posix.join(root, UNIT_FILE);
    requireGenerated(out, tree, path, 'root-missing');
    return inputsOfUnit(readHcl(tree, path));
  },
  notCovered: ['Terragrunt itself: the roots were planned in place, with the inputs that it would pass'],
  dailyUse: () => 'Values cross through `dependency` blocks, and `terragrunt run --all plan` keeps the order.',
};
