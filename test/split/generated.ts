import path from 'node:path';
import { loadMonolith } from '../../src/io/monolith.js';
import { generateSplit } from '../../src/workflows/generate.js';
import { writeRoot } from '../support/index.js';

/** Splits code with no state and no engine. Blocks named a_* go to `first`, and b_* to `second`. */
export async function generated(files, options = {}, out = '../split') {
  const directory = writeRoot(files);
  const monolith = await loadMonolith({ directory, state: false, pin: ['*.a_*=first', '*.b_*=second'], ...options });
  const { plan, files: written } = await generateSplit(monolith, path.join(directory, out));
  return { plan, monolith, files: Object.fromEntries(written.map((file) => [file.path, file.text ?? file])), written };
}
