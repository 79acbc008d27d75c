import { resolve } from 'node:path';
import { pathBetween } from '../../base/paths.js';
import type { Monolith } from '../../estate/monolith.js';
import type { Placement } from '../../placement/model.js';
import { splitBackend } from '../backends/split.js';
import { rootsFromCode } from './from-code.js';
import { rootsFromState } from './from-state.js';
import type { Roots } from './model.js';
import type { Orchestrator } from './wiring.js';

/** The new roots in memory, as they would be under the absolute directory `out`. */
export function buildRoots(monolith: Monolith, placement: Placement, out: string, orchestrator?: Orchestrator): Roots {
  const { config, survey, directory, rules, backend, workspace } = monolith;
  const backends = splitBackend({
    backend,
    workspace,
    workspaces: rules.workspaces,
    engine: monolith.engine.kind,
    monolithFromRoot: pathBetween(resolve(out, 'root'), directory),
    components: placement.components.map((name) => {
      const rule = rules.components.find((one) => one.name === name);
      return { name, keep: rule?.keep ?? false, backend: rule?.backend ?? {} };
    }),
  });
  const built =
    config && survey
      ? rootsFromCode({
          config,
          survey,
          placement,
          backends,
          orchestrator,
          method: rules.method,
          directory,
          out,
        })
      : rootsFromState(monolith.holdings, placement, backends);
  return {
    ...built,
    notices: [...backends.notices, ...built.notices],
    problems: [...backends.problems, ...built.problems],
  };
}
