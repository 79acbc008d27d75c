export const ERASE_LINE = '\r\x1b[K';

const [LOCK, DRAWN, LENGTH] = [0, 1, 2];
const HEADER_BYTES = 12;
const LABEL_BYTES = 256;
const LONGEST_WAIT_MS = 1000;

/** What the command and the drawing thread share: the label, and whether it is on the screen. */
export class ProgressLine {
  private readonly cells: Int32Array;
  private readonly label: Buffer;

  constructor(readonly memory: SharedArrayBuffer = new SharedArrayBuffer(HEADER_BYTES + LABEL_BYTES)) {
    this.cells = new Int32Array(memory, 0, HEADER_BYTES / 4);
    this.label = Buffer.from(memory, HEADER_BYTES);
  }

  /** Once this returns, the old label is off the screen for good. An empty one is never drawn. */
  update(label: string, erase: () => void): void {
    this.locked(() => {
      this.cells[LENGTH] = this.label.write(label);
      if (this.cells[DRAWN] === 1) erase();
      this.cells[DRAWN] = 0;
    });
  }

  draw(print: (label: string) => void): void {
    this.locked(() => {
      if (this.cells[LENGTH] === 0) return;
      this.cells[DRAWN] = 1;
      print(this.label.toString('utf8', 0, this.cells[LENGTH]));
    });
  }

  private locked(work: () => void): void {
    while (Atomics.compareExchange(this.cells, LOCK, 0, 1) !== 0) {
      if (Atomics.wait(this.cells, LOCK, 1, LONGEST_WAIT_MS) === 'timed-out') break;
    }
    try {
      work();
    } catch {
      // A terminal that is gone or full must not stop the command.
    } finally {
      Atomics.store(this.cells, LOCK, 0);
      Atomics.notify(this.cells, LOCK);
    }
  }
}
