import { counted } from '../base/quote.js';
import type { Replay } from '../estate/history/model.js';
import type { SplitPlan } from '../split/plan/model.js';
import { figure, share } from './words.js';

export function replaySentence({ changes, oneRoot, underLock }: Replay): string {
  const planned = `planned ${share(underLock)} of the estate`;
  if (changes === 1)
    return `Your last change would have touched ${oneRoot === 1 ? 'one root' : 'several roots'}, and ${planned}.`;
  return `Of your last ${figure(changes)} changes, ${share(oneRoot)} would have touched one root. On average they would have ${planned}.`;
}

export function pairSentence({ units: [a, b], changes }: Replay['pairs'][number], { units }: SplitPlan): string {
  const named = (address: string): string =>
    `${address} (${units.find((unit) => unit.address === address)?.component})`;
  return `${named(a)} and ${named(b)}: ${counted(changes, 'change')}`;
}
