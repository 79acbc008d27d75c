import {
  applyMonolith,
  ENGINES,
  expectFaithfulCode,
  expectNothingLeaked,
  expectRootsClean,
  generate,
  migrate,
  verify,
} from '../support/index.js';
import { randomMonolith } from './random-monolith.js';

/** The engines take turns. A rehearsal has the engine plan every root too, at a third of a migration's cost. */
export async function judgeRandom(seed, how) {
  const { files, pins } = randomMonolith(seed);
  const split = await generate(await applyMonolith(files, { engine: ENGINES[seed % 2] }), { pins });
  await expectFaithfulCode(split);
  if (how === 'rehearsed') await verify(split);
  else {
    await migrate(split);
    await expectRootsClean(split);
  }
  expectNothingLeaked(split);
}
