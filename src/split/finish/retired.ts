import { counted } from '../../base/quote.js';
import { formatKeyless } from '../../terraform/address/address.js';
import { callsTo } from '../../terraform/address/calls.js';
import { isFence } from '../../terraform/state/fence.js';
import type { State, StateResource } from '../../terraform/state/model.js';
import { methods } from '../methods/index.js';
import { keptFence } from '../migration/fence.js';
import type { Migration } from '../migration/model.js';

/** Why the monolith's code is still needed for this state, or `undefined` once the migration has ended in it. */
export function whyNotRetired({ resources }: State, { method, components }: Migration): string | undefined {
  const leaving = new Set(components.flatMap(({ keep, units }) => (keep ? [] : units.map(({ before }) => before))));
  // A state that lives on may have gained resources since.
  const livesOn = methods[method].keepsOneState || components.some(({ keep, units }) => keep && units.length > 0);
  const isOld = ({ address }: StateResource): boolean => {
    const resource = formatKeyless(address);
    return !livesOn || [...callsTo(resource), resource].some((unit) => leaving.has(unit));
  };
  const isOurs = (resource: StateResource): boolean =>
    isFence(resource) || resource.address.name === keptFence(components).name;
  const left = resources.filter(
    (one) => one.address.mode === 'managed' && one.instances.length > 0 && !isOurs(one) && isOld(one),
  );
  const [first] = left;
  if (!first) return undefined;
  const started = resources.some(isFence) ? 'The migration has started and not ended' : 'It has not been migrated';
  return `${started}: the monolith's state still holds ${counted(left.length, 'resource')}, such as ${formatKeyless(first.address)}.`;
}
