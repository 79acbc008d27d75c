import { sum } from '../base/collections.js';
import { shellWord } from '../base/quote.js';
import type { PlanComponent, SplitPlan } from '../split/plan/model.js';

/** The calls that `migrate.sh` makes on its local copies, in order. No other method makes them. */
export function moveCommands({ method, monolith }: SplitPlan, { name, moves, keep }: PlanComponent): string[] {
  if (method !== 'state-mv' || keep) return [];
  const files = `-state=source.tfstate -state-out=${shellWord(`moved/${name}.tfstate`)}`;
  return moves.map(shellWord).map((address) => `${monolith.engine} state mv ${files} ${address} ${address}`);
}

/** A kept component stays where it is. */
export function totalMoves({ components }: SplitPlan): number {
  return sum(components, ({ moves, keep }) => (keep ? 0 : moves.length));
}
