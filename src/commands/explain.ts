import { Args, Flags } from '@oclif/core';
import { StatesplitCommand } from '../cli/command.js';
import { directoryArgument, loadOptionsOf, monolithFlags } from '../cli/inputs.js';
import { wantsColor } from '../report/color.js';

export default class Explain extends StatesplitCommand {
  static override summary = 'Tell why a unit is where it is, and what moving it would cost';
  static override description =
    'Shows what the unit reads and what reads it, and for each other component the change in cross-edges or the ' +
    'cycle that forbids the move. Give it the same inputs as `plan`. It changes nothing.';
  static override examples = [
    '<%= config.bin %> explain aws_security_group.db',
    '<%= config.bin %> explain module.vpc infra --by file',
    "<%= config.bin %> explain 'aws_instance.web[0]' --state prod.tfstate --format json",
  ];
  static override args = {
    address: Args.string({
      description: 'A resource or module call, or anything inside one',
      required: true,
      ignoreStdin: true,
    }),
    ...directoryArgument,
  };
  static override flags = {
    ...monolithFlags,
    format: Flags.option({
      options: ['text', 'json'] as const,
      default: 'text',
      description: 'The form of the answer.',
    })(),
  };

  async run(): Promise<void> {
    const parsed = await this.parse(Explain);
    const [{ loadMonolith }, { explain }, { renderExplanation }] = await Promise.all([
      import('../load/monolith.js'),
      import('../explain/explain.js'),
      import('../explain/text.js'),
    ]);
    const { estate, rules } = await loadMonolith(loadOptionsOf(parsed));
    const explanation = await explain(estate, rules, parsed.args.address);
    if (parsed.flags.format === 'json') this.log(JSON.stringify(explanation, null, 2));
    else this.log(renderExplanation(explanation, wantsColor(process.stdout.isTTY, process.env)).trimEnd());
  }
}
