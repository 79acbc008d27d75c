import { type Command, Flags } from '@oclif/core';
import { StatesplitError } from '../base/diagnostic.js';
import { shellWord } from '../base/quote.js';
import { NEGATIVE_VERDICT, StatesplitCommand } from '../cli/command.js';
import { directoryArgument, loadOptionsOf, monolithFlags } from '../cli/inputs.js';
import { NO_RULES } from '../estate/rules/model.js';

const EXIT_CODES = { done: 0, unread: 1, unverified: NEGATIVE_VERDICT, interrupted: 130 } as const;

export default class Wizard extends StatesplitCommand {
  static override readonly summary: string = 'Work out a split step by step, then generate and verify it.';
  static override readonly description: string =
    'Finds the root, compares the ways to cut, and lets you move units while the cross-edges are counted. ' +
    'Every decision is saved in statesplit.yaml, from which `generate` gives the same result. It writes to no backend.';
  static override readonly usage: string = 'wizard [DIR] [FLAGS]';
  static override readonly examples: Command.Example[] = [
    '<%= config.bin %> wizard',
    '<%= config.bin %> wizard envs/prod --var-file prod.tfvars',
    "<%= config.bin %> wizard --by module --pin 'aws_s3_*=storage'",
  ];
  static override readonly args = directoryArgument;
  static override readonly flags = {
    ...monolithFlags,
    out: Flags.string({ helpValue: 'OUT', description: 'The directory to suggest for the new roots.' }),
  };

  async run(): Promise<void> {
    const parsed = await this.parse(Wizard);
    const { out, rules, state } = parsed.flags;
    if (state === '-') {
      const remedy = 'Save the state to a file, and give that with --state FILE.';
      throw new StatesplitError({
        code: 'bad-flag',
        where: '--state -',
        cause: 'The wizard reads keys from stdin.',
        remedy,
      });
    }
    if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === 'dumb') throw noTerminal(parsed.args.dir);
    // A mistyped flag cannot be mended from inside the wizard.
    (await import('../estate/rules/flags.js')).withFlags(NO_RULES, parsed.flags);
    const { runWizard } = await import('../cli/wizard/wizard.js');
    process.exitCode = EXIT_CODES[await runWizard({ ...loadOptionsOf(parsed), rules, out })];
  }
}

function noTerminal(directory: string | undefined): StatesplitError {
  const dir = directory === undefined ? '' : ` ${shellWord(directory)}`;
  return new StatesplitError({
    code: 'no-terminal',
    cause: 'The wizard needs an interactive terminal.',
    remedy: [
      'These commands do the same without one:',
      `  statesplit plan${dir} --compare`,
      `  statesplit plan${dir} --by layer --pin 'GLOB=COMPONENT'`,
      `  statesplit generate${dir} --out OUT`,
      '  statesplit verify OUT',
      'Give generate the same flags as plan, or keep them in statesplit.yaml.',
    ].join('\n'),
  });
}
