import { describe, it } from 'vitest';
import { judgeRandom } from '../split/judge-random.js';
import { needs } from '../support/index.js';

describe.runIf(needs('terraform', 'tofu'))('100 random monoliths', () => {
  it.each(Array.from({ length: 100 }, (_, index) => index + 1))('seed %i migrates and plans no changes', judgeRandom);
});
