import { it } from 'vitest';
import { regroupRandom } from '../split/move/regroup.js';
import { needs } from '../support/index.js';

it.runIf(needs('terraform', 'tofu')).each([2, 3, 4, 5, 6, 7, 8, 9])(
  'seed %i is split, regrouped and merged back',
  (seed) => regroupRandom(seed, 4),
);
