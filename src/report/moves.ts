import type { PlanComponent, SplitPlan } from '../plan/model.js';
import { shellWord } from '../util/quote.js';

/** The calls that `migrate.sh` makes on its local copies, in order. No other method makes them. */
export function moveCommands({ method, monolith }: SplitPlan, { name, moves }: PlanComponent): string[] {
  if (method !== 'state-mv') return [];
  const files = `-state=monolith.tfstate -state-out=${shellWord(`${name}.tfstate`)}`;
  return moves.map(shellWord).map((address) => `${monolith.engine} state mv ${files} ${address} ${address}`);
}
