import type { State } from '../../terraform/state/model.js';
import { estateFromState } from '../graph/from-state.js';
import { callsToOpen } from '../graph/from-state-units.js';
import { type Holdings, holdingsOfState } from '../graph/holdings.js';
import type { Estate } from '../graph/model.js';
import type { Rules } from '../rules/model.js';
import { withHolders } from './refactor.js';
import { resolveRenames } from './rename.js';
import { blocksInState, openWrappers } from './wrapper.js';

export interface StateSurvey {
  readonly opened: readonly string[];
  readonly holdings: Holdings;
  readonly estate: Estate;
}

/** With no code to edit, opening and renaming change only what the units are called. */
export function refactorState(state: State, rules: Rules): StateSurvey {
  const open = [...(rules.open ?? [])];
  const notices = rules.open
    ? []
    : openWrappers(blocksInState(state), rules, (call) => open.push(...callsToOpen(state.resources, [call])));
  const estate = estateFromState(state, { open });
  const opened = withHolders(open);
  const units = new Map(estate.units.map(({ address, formerAddress }) => [address, formerAddress ?? address]));
  const renamed = resolveRenames(rules.renames, { units, opened, isFree: (address) => !units.has(address) });
  const nameOf = (address: string): string => renamed.get(address) ?? address;
  return {
    opened,
    holdings: new Map(Array.from(holdingsOfState(state, open), ([address, held]) => [nameOf(address), held])),
    estate: {
      ...estate,
      units: estate.units.map((unit) =>
        renamed.has(unit.address)
          ? { ...unit, address: nameOf(unit.address), formerAddress: units.get(unit.address) }
          : unit,
      ),
      edges: estate.edges.map((edge) => {
        if (!renamed.has(edge.from) && !renamed.has(edge.to)) return edge;
        const readings = edge.readings.map((reading) => ({
          ...reading,
          value: reading.value.replace(edge.to, nameOf(edge.to)),
        }));
        return { ...edge, from: nameOf(edge.from), to: nameOf(edge.to), readings };
      }),
      notices: [...notices, ...estate.notices],
    },
  };
}
