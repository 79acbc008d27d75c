import fc from 'fast-check';
import { it } from 'vitest';
import { PROPERTIES } from '../terraform/state/scanner-properties.js';

it.each(Object.entries(PROPERTIES))('%s', (_, property) =>
  fc.assert(property, { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: 100_000 }),
);
