import { basename, join } from 'node:path';
import type { GeneratedSplit } from '../../io/split.js';
import type { Carving } from '../../split/migration/carve.js';
import { KEPT_FENCE_FILE } from '../../split/migration/fence.js';
import type { Migration, MigrationComponent } from '../../split/migration/model.js';
import type { Input } from '../../split/roots/wiring.js';
import type { StoredState } from '../../terraform/state/read.js';
import type { StoredResource } from '../../terraform/state/resource-table.js';
import { importingRoots } from './imports.js';
import type { Stage } from './rehearsal.js';
import { inputsOf } from './terragrunt.js';

/** A root module to plan, and the state to plan it against. */
export interface RootToPlan
  extends Pick<MigrationComponent, 'name' | 'workspace' | 'varFiles' | 'remoteStates' | 'secretFiles'> {
  readonly directory: string;
  readonly resources: readonly StoredResource[];
  /** What its state holds before the plan, when that is not `resources`. */
  readonly stored?: readonly StoredResource[];
  /** An action that its plan is meant to have, and that changes no infrastructure. */
  readonly expects?: 'import' | 'forget';
  /** The instances that its plan must import, since no state but the monolith's holds them. */
  readonly imports?: readonly string[];
  /** Makes the directory to plan in, when that is not a copy of `directory`. */
  assemble?(stage: Stage): string;
  /** Top-level names that stay out of its temporary copy. */
  readonly leftOut: readonly string[];
  /** What Terragrunt would pass it. */
  readonly inputs?: readonly Input[];
}

/** What each method gives the engine to plan, in apply order. */
export function rootsToPlan(split: GeneratedSplit, state: StoredState, { parts }: Carving): RootToPlan[] {
  const { out, migration } = split;
  const { method, components, monolith } = migration;
  if (method === 'moved') {
    const { workspace, varFiles } = components[0] ?? monolith;
    const secretFiles = components.flatMap((component) => component.secretFiles);
    const { resources } = state;
    return [
      {
        name: basename(out),
        directory: out,
        resources,
        workspace,
        varFiles,
        remoteStates: [],
        secretFiles,
        leftOut: ['migration'],
      },
    ];
  }
  const roots = components.map((component) => ({
    ...component,
    directory: join(out, component.name),
    resources: parts.get(component.name) ?? [],
    inputs: migration.wiring === 'terragrunt' ? inputsOf(out, component.name) : [],
    // It fails every plan until the migration has run.
    leftOut: [KEPT_FENCE_FILE],
  }));
  return method === 'import' ? importingRoots(split, state, roots) : roots;
}

/** What planning those roots cannot show. */
export function notCovered({ method, wiring }: Migration): string[] {
  return [
    method === 'import' ? 'drift in the objects that hand-over.sh copies' : 'drift, since nothing was refreshed',
    ...(method === 'moved' ? [] : ['access to the new backend locations']),
    ...(wiring === 'terragrunt'
      ? ['Terragrunt itself: the roots were planned in place, with the inputs that it would pass']
      : []),
  ];
}
