import { afterAll } from 'vitest';
import { enterToolchain } from '../../scripts/toolchain.js';
import { cleanUp } from './cleanup.js';

enterToolchain();
afterAll(cleanUp);
