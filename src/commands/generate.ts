import { join } from 'node:path';
import { type Command, Flags } from '@oclif/core';
import { StatesplitCommand } from '../cli/command.js';
import { directoryArgument, loadOptionsOf, monolithFlags } from '../cli/inputs.js';
import { wantsColor } from '../report/color.js';
import { renderReport } from '../report/render.js';
import { counted } from '../util/quote.js';

export default class Generate extends StatesplitCommand {
  static override readonly summary: string = 'Write the new roots and the scripts that move the state.';
  static override readonly description: string =
    "Changes neither the monolith's files nor any state. OUT may be new, empty, or an earlier split that was neither edited nor migrated.";
  static override readonly examples: Command.Example[] = [
    '<%= config.bin %> generate infra --out split',
    '<%= config.bin %> generate infra --out split --dry-run',
    '<%= config.bin %> generate infra --out split --plan plan.json',
    '<%= config.bin %> generate infra --out split --open module.stack --method import',
  ];
  static override readonly args = directoryArgument;
  static override readonly flags = {
    ...monolithFlags,
    out: Flags.string({ required: true, helpValue: 'OUT', description: 'The directory to write.' }),
    plan: Flags.string({
      helpValue: 'FILE',
      exclusive: ['pin', 'by', 'components', 'parts', 'open'],
      description: 'Place the units as this output of `plan --format json` does.',
    }),
    'dry-run': Flags.boolean({ description: 'Show the files and their diffs, and write nothing.' }),
    verbose: Flags.boolean({ description: 'Leave nothing out of the report.' }),
  };

  async run(): Promise<void> {
    const parsed = await this.parse(Generate);
    const { out, verbose, plan: saved } = parsed.flags;
    const style = { verbose, color: wantsColor(process.stdout.isTTY, process.env) };
    const options = loadOptionsOf(parsed);
    const { monolith, placement } =
      saved === undefined
        ? { monolith: await (await import('../load/monolith.js')).loadMonolith(options), placement: undefined }
        : await (await import('../load/saved-plan.js')).loadWithPlan(saved, options);
    const { generateSplit } = await import('../generate/generate.js');
    const { realOut, writeSplit } = await import('../load/write-split.js');
    const { plan, files } = await generateSplit(monolith, realOut(out), placement);
    if (parsed.flags['dry-run']) {
      const { renderDryRun } = await import('../report/dry-run.js');
      const originals = new Map(monolith.config?.root.files.map(({ path, text }) => [path, text]));
      process.stdout.write(renderDryRun(files, (origin) => originals.get(origin), style));
      return;
    }
    writeSplit(files, out, monolith.directory);
    process.stdout.write(await renderReport(plan, 'text', { ...style, writtenTo: out }));
    this.log(`\nWrote ${counted(files.length, 'file')} to ${out}. Start with ${join(out, 'migration', 'RUNBOOK.md')}`);
  }
}
