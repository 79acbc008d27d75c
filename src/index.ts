export { type Diagnostic, StatesplitError } from './diagnostics/diagnostic.js';
export type { SplitPlan } from './plan/model.js';
