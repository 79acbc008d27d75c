import { counted } from '../../base/quote.js';
import { formatKeyless, formatModule } from '../../terraform/address/address.js';
import { isFence } from '../../terraform/state/fence.js';
import type { State, StateResource } from '../../terraform/state/model.js';
import { methods } from '../methods/index.js';
import { keptFence } from '../migration/fence.js';
import type { Migration } from '../migration/model.js';

/** Why the monolith's code is still needed for this state, or `undefined` once the migration has ended in it. */
export function whyNotRetired({ resources }: State, { method, components }: Migration): string | undefined {
  const unitsOf = (keep: boolean): Set<string> =>
    new Set(components.filter((one) => one.keep === keep).flatMap(({ units }) => units.map(({ before }) => before)));
  const [kept, leaving] = [unitsOf(true), unitsOf(false)];
  const isOld = ({ address }: StateResource): boolean => {
    const within = address.module.map((_, depth) =>
      formatModule(address.module.slice(0, depth + 1).map(({ name }) => ({ name }))),
    );
    const isAmong = (units: ReadonlySet<string>): boolean =>
      [...within, formatKeyless(address)].some((unit) => units.has(unit));
    // A state that lives on may have gained resources since.
    return kept.size > 0 || methods[method].keepsOneState ? isAmong(leaving) : true;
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
