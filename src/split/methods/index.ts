import type { MethodName } from '../../estate/rules/choices.js';
import { importing } from './import/method.js';
import type { Method } from './method.js';
import { moved } from './moved/method.js';
import { stateMv } from './state-mv/method.js';

export const methods: Readonly<Record<MethodName, Method>> = { 'state-mv': stateMv, import: importing, moved };
