import { StatesplitError } from '../../../base/diagnostic.js';
import { findEnvironments } from '../../../estate/find-environments.js';
import type { EnvironmentRule } from '../../../estate/rules/model.js';
import { fromRoot } from '../../../io/environments.js';
import { type LoadedRoot, loadRoot } from '../../../io/root.js';
import { isFile, type WizardOptions } from '../source.js';
import type { Terminal } from '../terminal.js';
import { stepTitle } from '../views.js';

/** The code alone. Whatever is wrong with it is shown when the state is read too. */
export async function readCode(options: WizardOptions): Promise<LoadedRoot | undefined> {
  try {
    return await loadRoot({ ...options, rules: options.rules && isFile(options.rules) ? options.rules : undefined });
  } catch (error) {
    if (error instanceof StatesplitError) return undefined;
    throw error;
  }
}

/** The flags that chose one of the environments have no more to say. */
function withEnvironments(options: WizardOptions, directory: string, environments: EnvironmentRule[]): WizardOptions {
  const listed = new Set(environments.flatMap(({ varFiles, backendConfig }) => [...varFiles, ...backendConfig]));
  const isListed = (path: string): boolean => listed.has(fromRoot(directory, path));
  return {
    ...options,
    overrides: { ...options.overrides, environments },
    workspace: undefined,
    assignments: options.assignments?.filter((one) => !('file' in one && isListed(one.file))),
    backendConfig: options.backendConfig?.filter((item) => !isListed(item)),
  };
}

/** Asks only where the files suggest several environments and the rules list none. */
export async function offerEnvironments(terminal: Terminal, options: WizardOptions): Promise<WizardOptions> {
  const root = options.state ? undefined : await readCode(options);
  const found = root?.config && root.environment === undefined ? findEnvironments(root.config, root.backend) : [];
  if (!root || found.length === 0) return options;
  const wanted = await terminal.choose({
    above: terminal.page((page) => {
      stepTitle(page, 'Check what was found');
      page.paragraph('This code seems to serve several environments.');
      page.table(
        [{ title: 'Name', tone: 'cyan' }, { title: 'Values' }, { title: 'Backend' }, { title: 'Workspace' }],
        found.map(({ name, varFiles, backendConfig, workspace }) => [
          name,
          varFiles.join(', '),
          backendConfig.join(', '),
          workspace ?? '',
        ]),
      );
    }),
    message: 'Split them all?',
    choices: [
      {
        value: true,
        label: 'Yes, with one set of roots',
        detail: 'They are saved in the rules, where you can correct them.',
      },
      { value: false, label: 'No, only one', detail: 'The roots then hold its values and its backend settings.' },
    ],
  });
  return wanted ? withEnvironments(options, root.directory, found) : options;
}
