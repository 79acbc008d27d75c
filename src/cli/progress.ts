import { writeSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { ERASE_LINE, ProgressLine } from './progress-line.js';

/**
 * One changing line on a terminal's stderr. The work is synchronous and would starve a timer, so a
 * thread of its own does the drawing.
 */
export class Progress {
  private line: ProgressLine | undefined;
  private label: string = '';

  show(label: string): void {
    if (!process.stderr.isTTY || process.env.TERM === 'dumb') return;
    this.label = label;
    this.line ??= startDrawing();
    const width = process.stderr.columns || 80;
    this.line.update(label.slice(0, Math.max(1, width - 12)), () => writeSync(2, ERASE_LINE));
  }

  hide(): void {
    if (this.line) this.show('');
  }

  /** Lets `print` write to the terminal without the line in its way. */
  aside(print: () => void): void {
    const { label } = this;
    this.hide();
    print();
    if (label !== '') this.show(label);
  }
}

function startDrawing(): ProgressLine {
  const line = new ProgressLine();
  const worker = new Worker(new URL('./progress-worker.js', import.meta.url), { workerData: line.memory });
  // The command can do without it.
  worker.on('error', () => {}).unref();
  return line;
}
