import { groupBy, unique } from '../../base/collections.js';
import { consumersOf } from '../layout/wires.js';
import type { Roots } from '../roots/model.js';
import type { PlanSecret } from './model.js';

/** A root that reads one output of another gets all of them in its state, the monolith's own included. */
export function secretsOf({ roots, wires }: Roots): PlanSecret[] {
  return roots.flatMap(({ name: producer, outputs }) => {
    const own = wires.filter((wire) => wire.producer === producer);
    const wholesale = roots.filter(({ remoteStates }) => remoteStates.some(({ component }) => component === producer));
    const names = [
      ...own.filter(({ secret }) => secret).map(({ output }) => output),
      ...outputs.filter(({ sensitive }) => sensitive).map(({ name }) => name),
    ];
    const byOutput = groupBy(own, ({ output }) => output);
    return unique(names).map((output) => {
      // A wiring may give the readers that need no secret a wire of their own.
      const same = byOutput.get(output) ?? [];
      const uses = same.flatMap((wire) => (wire.secret || same.length === 1 ? wire.uses : []));
      const readers = consumersOf({ uses });
      return { output, producer, readers, receivers: unique([...wholesale.map(({ name }) => name), ...readers]) };
    });
  });
}
