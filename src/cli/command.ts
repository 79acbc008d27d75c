import { Command } from '@oclif/core';
import { formatDiagnostic, StatesplitError } from '../diagnostics/diagnostic.js';

/** Exit codes follow the engine's: 0 done, 1 error or bad usage, 2 a negative verdict. */
export const NEGATIVE_VERDICT = 2;

export abstract class StatesplitCommand extends Command {
  protected override async catch(error: Error & { oclif?: { exit?: number | false }; code?: string }): Promise<void> {
    if (error instanceof StatesplitError) {
      this.logToStderr(error.diagnostics.map((problem) => `Error: ${formatDiagnostic(problem)}`).join('\n\n'));
      process.exitCode = 1;
      return;
    }
    // oclif exits 2 on bad usage, which scripts would take for a verdict.
    if (error.oclif && error.code !== 'EEXIT') error.oclif.exit = 1;
    throw error;
  }
}
