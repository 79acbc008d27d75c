import { dirname, join, resolve } from 'node:path';
import { withScratch } from '../engine/scratch.js';
import type { HclFile } from '../hcl/ast.js';
import { counted } from '../util/quote.js';
import { copyRoot, reuseModules } from './copy.js';
import type { EnginePlan } from './read-plan.js';
import { Rehearsal, RehearsalFailure, type Stage } from './rehearsal.js';
import type { RootToPlan } from './roots.js';

export interface RootWithCode extends RootToPlan {
  readonly code: readonly HclFile[];
}

export type Outcome = { readonly plan: EnginePlan } | { readonly failure: string };

export interface Planning {
  readonly stage: Stage;
  readonly monolithDirectory: string | undefined;
  readonly allowsExisting: boolean;
  progress(message: string): void;
}

/** Plans each root as soon as the roots it reads have their outputs. `roots` come in apply order. */
export async function planRoots(roots: readonly RootWithCode[], planning: Planning): Promise<Outcome[]> {
  const started = new Map<string, Promise<Outcome>>();
  const read = new Set(roots.flatMap(({ remoteStates }) => remoteStates.map(({ component }) => component)));
  let finished = 0;
  for (const root of roots) {
    const upstream = new Map(started);
    const planned = withScratch(
      (copy) => planRoot(root, copy, upstream, read.has(root.name), planning),
      join(dirname(root.directory), '.verify-'),
    );
    started.set(root.name, planned);
    planned.then(
      (outcome) => planning.progress(`[${++finished}/${roots.length}] ${root.name}: ${summary(outcome)}`),
      () => {},
    );
  }
  // Every engine must have ended before the vault is removed, even when one root throws.
  await Promise.allSettled(started.values());
  return Promise.all(started.values());
}

export async function outcomeOf(plan: () => Promise<EnginePlan>): Promise<Outcome> {
  try {
    return { plan: await plan() };
  } catch (error) {
    if (error instanceof RehearsalFailure) return { failure: error.message };
    throw error;
  }
}

async function planRoot(
  root: RootWithCode,
  copy: string,
  upstream: ReadonlyMap<string, Promise<Outcome>>,
  isRead: boolean,
  { stage, monolithDirectory, allowsExisting, progress }: Planning,
): Promise<Outcome> {
  copyRoot(root, copy, monolithDirectory);
  reuseModules(root.code, copy, [root.directory, monolithDirectory ?? root.directory]);
  const varFiles = root.varFiles.map((file) => resolve(root.directory, file));
  const rehearsal = new Rehearsal(stage, {
    name: root.name,
    directory: copy,
    code: root.code,
    workspace: root.workspace,
    varFiles,
  });
  return outcomeOf(async () => {
    await rehearsal.prepare(root.resources, root.remoteStates);
    const unknown: string[] = [];
    for (const { component } of root.remoteStates) {
      const read = await upstream.get(component);
      if (!read || 'failure' in read) throw new RehearsalFailure(`It reads ${component}, which has no plan.`);
      if (!allowsExisting && read.plan.unknownOutputs.length > 0) unknown.push(component);
    }
    progress(`Planning ${root.name}…`);
    const plan = await rehearsal.plan('-refresh=false').catch((error: unknown) => {
      const missing =
        unknown.length > 0 && error instanceof RehearsalFailure && /Unsupported attribute/.test(error.message);
      throw missing
        ? new RehearsalFailure(`The changes in ${unknown.join(' and ')} leave outputs unknown that it needs.`)
        : error;
    });
    if (!isRead) return plan;
    // The migration publishes what the objects hold now, and only a refresh gives that for one that would change.
    const needsRefresh = allowsExisting && plan.changes.length > 0 && plan.unknownOutputs.length > 0;
    if (needsRefresh) progress(`Reading ${root.name} with a refresh, since its changes hide some outputs…`);
    await rehearsal.publish((needsRefresh ? await rehearsal.plan('-refresh-only') : plan).outputs);
    return plan;
  });
}

function summary(outcome: Outcome): string {
  if ('failure' in outcome) return 'no plan';
  return outcome.plan.changes.length === 0 ? 'no changes' : counted(outcome.plan.changes.length, 'change');
}
