import { unique } from '../../base/collections.js';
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
    const byOutput = new Map(own.map((wire) => [wire.output, wire]));
    return unique(names).map((output) => {
      const readers = unique(byOutput.get(output)?.uses.map(({ consumer }) => consumer) ?? []);
      return { output, producer, readers, receivers: unique([...wholesale.map(({ name }) => name), ...readers]) };
    });
  });
}
