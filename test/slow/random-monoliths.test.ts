import { describe, it } from 'vitest';
import { judgeRandom } from '../split/judge-random.js';
import { needs } from '../support/index.js';

const seeds = Array.from({ length: 100 }, (_, index) => [index + 1, index % 9 === 0 ? 'migrated' : 'rehearsed']);

describe.runIf(needs('terraform', 'tofu'))('100 random monoliths', () => {
  it.concurrent.each(seeds)('seed %i, %s, plans no changes', (seed, how) => judgeRandom(seed, how));
});
