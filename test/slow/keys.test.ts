import { it } from 'vitest';
import { addsKey } from '../estate/keys/add-key.js';
import { needs } from '../support/index.js';

it.runIf(needs('terraform'))('30 keys migrate to a root each, and a new key is planned in one', () => addsKey(30));
