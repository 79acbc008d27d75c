import { setFlagsFromString } from 'node:v8';

/**
 * Node 20 has no middle compiler, and spends a third of a run optimising functions whose step is over
 * before they are ready. This makes it wait for those that stay hot. Later releases lack the setting.
 */
export function tuneForOneRun(): void {
  if (process.versions.v8.startsWith('11.3.')) setFlagsFromString('--interrupt-budget=1000000');
}
