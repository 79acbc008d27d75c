import type { WiringName } from '../../estate/rules/choices.js';
import { remoteState } from './remote-state/wiring.js';
import { ssm } from './ssm/wiring.js';
import { terragrunt } from './terragrunt/wiring.js';
import type { Wiring } from './wiring.js';

export const wirings: Readonly<Record<WiringName, Wiring>> = { 'remote-state': remoteState, terragrunt, ssm };
