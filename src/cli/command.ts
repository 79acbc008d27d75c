import { Command } from '@oclif/core';
import { printable } from '../report/printable.js';
import { Progress } from './progress.js';

/** Exit codes follow the engine's: 0 done, 1 error or bad usage, 2 a negative verdict. */
export const NEGATIVE_VERDICT = 2;

export abstract class StatesplitCommand extends Command {
  private readonly progress: Progress = new Progress();

  /** Does work that may be slow, while a terminal shows what it is. The work prints only through `note`. */
  protected async step<T>(label: string, work: () => T | Promise<T>): Promise<T> {
    this.progress.show(label);
    try {
      return await work();
    } finally {
      this.progress.hide();
    }
  }

  /** A line for stderr that stays. */
  protected note(line: string): void {
    this.progress.aside(() => this.logToStderr(printable(line)));
  }
}
