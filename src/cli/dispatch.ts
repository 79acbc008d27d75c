import { fileURLToPath } from 'node:url';
import { Config, run, settings } from '@oclif/core';
import { StatesplitError } from '../base/diagnostic.js';

const PACKAGE_ROOT = fileURLToPath(new URL('../..', import.meta.url));
const ROOT_FLAGS = ['--help', '-h', '--version'];

async function requireCommand(typed: string, config: Config): Promise<void> {
  if (ROOT_FLAGS.includes(typed) || config.findCommand(typed)) return;
  const { didYouMean } = await import('../base/suggest.js');
  const known = config.commands.filter(({ hidden }) => !hidden).map(({ id }) => id);
  throw new StatesplitError({
    code: 'no-command',
    cause: `${typed} is not a ${config.bin} command.`,
    remedy: `${didYouMean(typed, [...known, '--help', '--version'])}Run \`${config.bin} --help\` for the list.`,
  });
}

/** Hands a command line to oclif. */
export async function dispatch(argv: string[]): Promise<void> {
  settings.enableAutoTranspile = false;
  const config = await Config.load(PACKAGE_ROOT);
  await requireCommand(argv[0] ?? '', config);
  await run(argv, config);
}
