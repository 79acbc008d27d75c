import { writeSync } from 'node:fs';
import { workerData } from 'node:worker_threads';
import { ERASE_LINE, ProgressLine } from './progress-line.js';

const QUIET_SECONDS = 1.5;
const FRAME_MS = 125;
const SPINNER = '|/-\\';

const line = new ProgressLine(workerData as SharedArrayBuffer);
let frame = 0;

// A worker's `process.stderr` passes through the main thread, which is busy.
setInterval(() => {
  const seconds = process.uptime();
  if (seconds < QUIET_SECONDS) return;
  line.draw((label) =>
    writeSync(2, `${ERASE_LINE}${SPINNER[frame++ % SPINNER.length]} ${label} ${Math.floor(seconds)}s`),
  );
}, FRAME_MS);
