import fc from 'fast-check';
import { it } from 'vitest';
import { PROPERTIES } from './scanner-properties.js';

it.each(Object.entries(PROPERTIES))('%s', (_, property) => fc.assert(property, { seed: 3, numRuns: 1000 }));
