import { overview } from './overview.js';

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

/** Runs one command line, and leaves the outcome in `process.exitCode`. */
export async function main(words: readonly string[]): Promise<void> {
  const argv = words[0] === 'help' ? [...words.slice(1), '--help'] : [...words];
  process.stdout.on('error', onStreamError);
  process.stderr.on('error', onStreamError);
  process.once('uncaughtException', (error) => void fail(error).finally(() => process.exit(1)));
  try {
    if (argv.every((word) => word === '--help' || word === '-h')) process.stdout.write(overview());
    else await (await import('./dispatch.js')).dispatch(argv);
  } catch (error) {
    await fail(error, argv[0]);
  }
}
