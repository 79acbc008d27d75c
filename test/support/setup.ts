import { afterAll } from 'vitest';
import { enterToolchain } from '../../scripts/toolchain.js';
import { cleanUp } from './cleanup.js';

// With no program to find, a unit test that needs one fails on every machine.
if (import.meta.env.MODE === 'unit') process.env.PATH = '';
else enterToolchain();
// The engines are Go programs that run for a moment, and spend a tenth of it collecting garbage.
process.env.GOGC = '400';
afterAll(cleanUp);
