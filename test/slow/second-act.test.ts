import { describe, it } from 'vitest';
import { judgeSecondAct } from '../split/second-act.js';
import { needs } from '../support/index.js';

const seeds = Array.from({ length: 100 }, (_, index) => index + 1);

describe.runIf(needs('terraform', 'tofu'))('100 random monoliths, changed after the split', () => {
  it.concurrent.for(seeds)('seed %i takes the change as its roots do', async (seed, { annotate }) => {
    for (const remark of await judgeSecondAct(seed)) await annotate(remark);
  });
});
