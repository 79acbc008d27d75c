import type { ConfigurationInputs } from '../config/load.js';
import type { Configuration } from '../config/model.js';
import { StatesplitError } from '../diagnostics/diagnostic.js';
import { surveyCode } from '../graph/from-code.js';
import { estateFromState } from '../graph/from-state.js';
import { holdingsOfState } from '../graph/holdings.js';
import type { Rules } from '../rules/model.js';
import type { State } from '../state/model.js';
import { required } from '../util/collections.js';
import type { Monolith } from './monolith.js';

export interface SurveyInputs {
  readonly inputs: ConfigurationInputs;
  readonly config: Configuration | undefined;
  readonly state: State | undefined;
  readonly rules: Rules;
}

type Surveyed = Pick<Monolith, 'opened' | 'config' | 'survey' | 'holdings' | 'estate'>;

function fromState(state: State, rules: Rules): Surveyed {
  const opened = rules.open ?? [];
  return { opened, holdings: holdingsOfState(state, opened), estate: estateFromState(state, { open: opened }) };
}

function fromCode(config: Configuration, state: State | undefined): Surveyed {
  const found = surveyCode(config, state);
  return { opened: [], config, survey: found, holdings: found.holdings, estate: found.estate };
}

/** Finds the units and edges. Code is the authority where there is any. */
export function survey({ config, state, rules }: SurveyInputs): Surveyed {
  const surveyed = config ? fromCode(config, state) : fromState(required(state, 'state'), rules);
  if (surveyed.estate.units.length > 0) return surveyed;
  throw new StatesplitError({
    code: 'nothing-to-split',
    cause: 'There is no managed resource and no module call to split.',
    remedy: 'Check that this is the right directory, workspace and state.',
  });
}
