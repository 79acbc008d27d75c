import { describe, it } from 'vitest';
import { needs } from '../support/index.js';
import { judgeRandom } from './judge-random.js';
import { judgeSecondAct } from './second-act.js';

describe.runIf(needs('terraform', 'tofu'))('random monoliths', () => {
  it.each([1, 2, 3])('seed %i migrates and plans no changes', (seed) => judgeRandom(seed, 'migrated'));
  it.each([1, 2, 3, 4])('seed %i takes a change after the split as its roots do', (seed) => judgeSecondAct(seed));
});
