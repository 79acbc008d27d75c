import { counted } from '../base/quote.js';
import { type Figures, lockOf } from '../placement/compare.js';
import { figure, share } from './words.js';

export function betterByService(service: Figures, current: Figures): string {
  const [theirs, ours] = [service, current].map((figures) => share(lockOf(figures)?.share ?? 1));
  const gain = lockOf(current)?.replayed
    ? `Your last ${figure(current.history?.changes ?? 0)} changes would have planned ${theirs} of the estate on average, against ${ours} here.`
    : `Its largest root would hold ${theirs} of the estate, against ${ours} here.`;
  const price = `It has ${counted(service.components.length, 'root')} and ${counted(service.crossEdges, 'cross-edge')}, against ${figure(current.components.length)} and ${figure(current.crossEdges)}.`;
  return `A cut by service would lock much less. ${gain} ${price} See it with \`--by service\`, or both with --compare.`;
}

/** For an estate too large to place twice unasked. */
export function mayBeBetterByService({ largest, largestShare }: Figures): string {
  return `${largest.name} would hold ${share(largestShare)} of the estate. A cut by service may lock much less: --compare has its figures.`;
}
