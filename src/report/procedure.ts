import { posix } from 'node:path';
import { shellWord } from '../base/quote.js';
import { methods } from '../split/methods/index.js';
import type { Procedure } from '../split/methods/method.js';
import type { PlanComponent, SplitPlan } from '../split/plan/model.js';

/** Once `generate` has written to `out`, its step is behind us and the commands can be copied as they are. */
export function procedureOf(plan: SplitPlan, out?: string): Procedure {
  const procedure = methods[plan.method].procedure(plan, (path = '') => shellWord(posix.join(out ?? 'OUT', path)));
  const effect = `Given the same inputs, writes ${procedure.writes}.`;
  const generate = { command: 'statesplit generate --out OUT', effect };
  return out === undefined ? { ...procedure, steps: [generate, ...procedure.steps] } : procedure;
}

/** The calls that `migrate.sh` makes on its local copies, in order. */
export function moveCommands({ method, monolith }: SplitPlan, component: PlanComponent): string[] {
  const files = `-state=source.tfstate -state-out=${shellWord(`moved/${component.name}.tfstate`)}`;
  const addresses = methods[method].stateMoves(component).map(shellWord);
  return addresses.map((address) => `${monolith.engine} state mv ${files} ${address} ${address}`);
}
