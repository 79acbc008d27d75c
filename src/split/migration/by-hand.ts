import { shellWord } from '../../base/quote.js';
import { wirings } from '../wirings/index.js';
import type { Migration, MigrationComponent } from './model.js';

/** What plans or applies one root in its own workspace and with its own values. */
export function commandByHand(
  { engine, wiring, monolith, environment, environments = [] }: Migration,
  { workspace, varFiles, backendConfig }: MigrationComponent,
  verb: 'plan' | 'apply',
): string {
  const { program } = wirings[wiring];
  if (program) return `${environment ? `STATESPLIT_ENV=${environment} ` : ''}${program} ${verb}`;
  // A `cloud` block names its workspace itself.
  const isAmongNamed = environments.some((other) => other.monolith.workspace !== 'default');
  const selects = (workspace !== 'default' || isAmongNamed) && monolith.backendType !== 'cloud';
  const commands = [
    // The root may be initialised for another environment.
    [
      'init',
      ...(backendConfig.length > 0 ? ['-reconfigure'] : []),
      ...backendConfig.map((file) => `-backend-config=${file}`),
    ],
    // Only the first apply may create it: a plan in a workspace that is missing would propose everything anew.
    ...(selects ? [['workspace', 'select', ...(verb === 'apply' ? ['-or-create'] : []), workspace]] : []),
    [verb, ...varFiles.map((file) => `-var-file=${file}`)],
  ];
  return commands.map((words) => [engine.kind, ...words].map(shellWord).join(' ')).join(' && ');
}
