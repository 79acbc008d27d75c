import { counted, shellWord } from '../base/quote.js';
import { methods } from '../split/methods/index.js';
import type { SplitPlan } from '../split/plan/model.js';
import { DEFAULT_WORKSPACE } from '../terraform/backend/model.js';

export interface EnvironmentRoot {
  readonly name: string;
  readonly instances: number;
  readonly location: string;
  /** What its `init` and its `plan` take. */
  readonly flags: string;
}

/** Where one environment's state is today, and where its parts will be. */
export interface EnvironmentSummary {
  readonly name: string;
  readonly today: string;
  /** Empty when the state stays whole. */
  readonly roots: readonly EnvironmentRoot[];
}

export function environmentsOf({ environments = [], method }: SplitPlan): EnvironmentSummary[] {
  return environments.map(({ name, workspace, backend, state, instances, components }) => ({
    name,
    today: [
      state ? `${counted(instances, 'instance')} at ${backend.location}` : backend.location,
      ...(workspace === DEFAULT_WORKSPACE ? [] : [`workspace ${workspace}`]),
    ].join(', '),
    roots: (methods[method].keepsOneState ? [] : components).map((root) => ({
      ...root,
      location: root.backend.location,
      flags: [
        ...root.backendConfig.map((file) => `-backend-config=${file}`),
        ...root.varFiles.map((file) => `-var-file=${file}`),
      ]
        .map(shellWord)
        .join(' '),
    })),
  }));
}
