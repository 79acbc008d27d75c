import type { SplitPlan } from '../plan/model.js';
import { printable } from './printable.js';

/** JSON.stringify leaves some characters raw that a terminal acts on. Escaping them does not change the data. */
export function renderJson(plan: SplitPlan): string {
  return `${JSON.stringify(plan, undefined, 2).replace(/[^\n -~]+/g, printable)}\n`;
}
