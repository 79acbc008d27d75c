import { it } from 'vitest';
import { needs } from '../../support/index.js';
import { regroupRandom } from './regroup.js';

// `test/slow/regroup.test.ts` has more seeds.
it.runIf(needs('terraform', 'tofu'))('a random monolith is split, regrouped and merged back', () =>
  regroupRandom(1, 2),
);
