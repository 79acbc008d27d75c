import { groupBy } from '../../base/collections.js';
import { Names, namesUnder } from '../layout/names.js';
import type { Wire } from '../layout/wires.js';
import type { Split } from '../model.js';
import type { PlanWire } from '../plan/model.js';

/** Gives each value that crossed before the output that it had then. A new wire gives way to those. */
export function withWireNames(split: Split, earlier: readonly PlanWire[]): Split {
  const { code } = split;
  if (!code || earlier.length === 0) return split;
  const { homes, parent } = code.distribution;
  const [before, now] = [groupBy(earlier, ({ value }) => value), groupBy(code.wires, ({ subject }) => subject)];
  // A block that is parted by key crosses in several wires, each named after its root.
  const formerName = ({ subject, producer, output }: Wire): string | undefined => {
    const former = before.get(subject) ?? [];
    const isAlone = former.length === 1 && now.get(subject)?.length === 1;
    return former.find((one) => isAlone || (one.producer === producer && one.output === output))?.output;
  };
  const own = [...code.config.root.outputs.keys()].filter((output) => homes.get(output) !== parent);
  const names = new Names(namesUnder('output.', own));
  const kept = new Map<Wire, Wire>();
  for (const wire of code.wires) {
    const output = formerName(wire);
    if (output !== undefined && !(wire.existing && wire.output === output))
      kept.set(wire, { ...wire, existing: false, output: names.claim(output) });
  }
  const wires = code.wires.map(
    (wire) => kept.get(wire) ?? (wire.existing ? wire : { ...wire, output: names.claim(wire.output) }),
  );
  return { ...split, code: { ...code, wires } };
}
