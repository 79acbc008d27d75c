import { fileURLToPath } from 'node:url';
import { Config, run, settings } from '@oclif/core';
import { StatesplitError } from '../diagnostics/diagnostic.js';

const PACKAGE_ROOT = fileURLToPath(new URL('../..', import.meta.url));
const ROOT_FLAGS = ['--help', '-h', '--version'];

async function fail(error: unknown, command?: string): Promise<void> {
  const { describeFailure } = await import('./failure.js');
  process.stderr.write(`${describeFailure(error, command, Boolean(process.env.STATESPLIT_DEBUG))}\n`);
  // Never oclif's 2 for bad usage, which scripts would take for a verdict.
  process.exitCode = 1;
}

/** A reader that has seen enough, such as `head`, is no failure. A full disk is. */
function onStreamError(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error;
}

async function requireCommand(typed: string | undefined, config: Config): Promise<void> {
  if (typed === undefined || ROOT_FLAGS.includes(typed) || config.findCommand(typed)) return;
  const { didYouMean } = await import('../diagnostics/suggest.js');
  const known = config.commands.filter(({ hidden }) => !hidden).map(({ id }) => id);
  throw new StatesplitError({
    code: 'no-command',
    cause: `${typed} is not a ${config.bin} command.`,
    remedy: `${didYouMean(typed, [...known, '--help', '--version'])}Run \`${config.bin} --help\` for the list.`,
  });
}

/** Runs one command line, and leaves the outcome in `process.exitCode`. */
export async function main(words: readonly string[]): Promise<void> {
  const argv = words[0] === 'help' ? [...words.slice(1), '--help'] : [...words];
  process.stdout.on('error', onStreamError);
  process.stderr.on('error', onStreamError);
  process.once('uncaughtException', (error) => void fail(error).finally(() => process.exit(1)));
  settings.enableAutoTranspile = false;
  try {
    const config = await Config.load(PACKAGE_ROOT);
    await requireCommand(argv[0], config);
    await run(argv, config);
  } catch (error) {
    await fail(error, argv[0]);
  }
}
