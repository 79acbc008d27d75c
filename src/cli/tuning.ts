import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const LARGE_HEAP_BYTES = 200e6;

/** V8's defaults suit a server, and a command is a few short steps. Its settings differ by release: these are Node 20's. */
export function tuneForNextStep(): void {
  if (!process.versions.v8.startsWith('11.3.')) return;
  // Otherwise a third of a run goes to optimising functions whose step is over before they are ready.
  setFlagsFromString('--interrupt-budget=1000000');
  // Otherwise garbage may grow to several times what is alive.
  if (getHeapStatistics().used_heap_size > LARGE_HEAP_BYTES) setFlagsFromString('--heap-growing-percent=25');
}
