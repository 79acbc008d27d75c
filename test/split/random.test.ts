import { describe, it } from 'vitest';
import { needs } from '../support/index.js';
import { judgeRandom } from './judge-random.js';

describe.runIf(needs('terraform', 'tofu'))('random monoliths', () => {
  it.each([1, 2, 3])('seed %i migrates and plans no changes', (seed) => judgeRandom(seed, 'migrated'));
});
