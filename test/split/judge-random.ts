import {
  applyMonolith,
  ENGINES,
  expectFaithfulCode,
  expectNothingLeaked,
  expectRootsClean,
  generate,
  migrate,
} from '../support/index.js';
import { randomMonolith } from './random-monolith.js';

/** The engines take turns. */
export async function judgeRandom(seed) {
  const { files, pins } = randomMonolith(seed);
  const split = await generate(await applyMonolith(files, { engine: ENGINES[seed % 2] }), { pins });
  await expectFaithfulCode(split);
  await migrate(split);
  await expectRootsClean(split);
  expectNothingLeaked(split);
}
