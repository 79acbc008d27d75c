import { writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { unique } from '../../base/collections.js';
import { counted } from '../../base/quote.js';
import { readCodeFiles } from '../../io/code-files.js';
import { withScratch } from '../../io/engine/scratch.js';
import type { RootToPlan } from '../../split/methods/method.js';
import { formatAddress } from '../../terraform/address/address.js';
import { parseAddress } from '../../terraform/address/parse.js';
import type { HclFile } from '../../terraform/hcl/ast.js';
import type { StoredState } from '../../terraform/state/read.js';
import type { RawOutput } from '../../terraform/state/write.js';
import { copyRoot, layOver, reuseModules } from './copy.js';
import { inputFile, writeInputs } from './input-file.js';
import type { EnginePlan, PlannedChange } from './read-plan.js';
import { Rehearsal, RehearsalFailure, type Setup } from './rehearsal.js';

export interface RootWithCode extends RootToPlan {
  readonly code: readonly HclFile[];
  /** The state that its resources are copied from, when that is not the setup's. */
  readonly state?: StoredState;
  /** Override blocks that only its copy gets. */
  readonly overrides?: string;
}

/** `published` are the outputs that the roots after this one read. */
export type Outcome =
  | { readonly plan: EnginePlan; readonly published?: readonly RawOutput[]; readonly harmless?: string | undefined }
  | { readonly failure: string };

export interface Planning {
  readonly setup: Setup;
  readonly monolithDirectory: string | undefined;
  readonly allowsExisting: boolean;
  progress(message: string): void;
}

function producersOf({ remoteStates, inputs = [] }: RootToPlan): string[] {
  return unique([...remoteStates, ...inputs].map(({ component }) => component));
}

/** Plans each root as soon as the roots it reads have their outputs. `roots` come in apply order. */
export async function planRoots(roots: readonly RootWithCode[], planning: Planning): Promise<Outcome[]> {
  const started = new Map<string, Promise<Outcome>>();
  const read = new Set(roots.flatMap(producersOf));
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
  // Every engine must have ended before the scratch directory is removed, even when one root throws.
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
  { setup, monolithDirectory, allowsExisting, progress }: Planning,
): Promise<Outcome> {
  const assembled = root.laidOver && layOver(root.directory, root.laidOver, setup);
  const code = assembled ? readCodeFiles(assembled, setup.engine.kind) : root.code;
  if (!assembled) copyRoot(root, copy, monolithDirectory);
  if (root.overrides) writeFileSync(join(copy, 'statesplit-copy_override.tf'), root.overrides);
  reuseModules(code, assembled ?? copy, [root.directory, monolithDirectory ?? root.directory]);
  const varFiles = root.varFiles.map((file) => resolve(root.directory, file));
  const { inputs = [] } = root;
  const values = inputs.length > 0 ? inputFile(setup.scratch, root.name) : undefined;
  const assignments = [...(root.vars ?? []).map((pair) => ({ pair })), ...setup.assignments];
  const rehearsal = new Rehearsal(
    { ...setup, assignments, state: root.state ?? setup.state },
    {
      name: root.name,
      directory: assembled ?? copy,
      code,
      workspace: root.workspace,
      env: root.env,
      varFiles: values ? [values, ...varFiles] : varFiles,
    },
  );
  let published: readonly RawOutput[] = [];
  const outcome = await outcomeOf(async () => {
    await rehearsal.prepare(root.stored ?? root.resources, root.remoteStates);
    const unknown: string[] = [];
    const outputs = new Map<string, readonly RawOutput[]>();
    for (const component of producersOf(root)) {
      const read = await upstream.get(component);
      if (!read || 'failure' in read) throw new RehearsalFailure(`It reads ${component}, which has no plan.`);
      if (!allowsExisting && read.plan.unknownOutputs.length > 0) unknown.push(component);
      outputs.set(component, read.published ?? []);
    }
    if (values) writeInputs(values, inputs, outputs);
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
    published = (needsRefresh ? await rehearsal.plan('-refresh-only') : plan).outputs;
    await rehearsal.publish(published);
    return plan;
  });
  return 'plan' in outcome ? { ...withoutExpected(withLost(outcome.plan, root), root), published } : outcome;
}

/** An instance that a root neither declares nor imports is in no plan, and the monolith would forget it all the same. */
function withLost(plan: EnginePlan, { imports = [] }: RootToPlan): EnginePlan {
  // Engines differ in which characters of a key they escape.
  const asWeSpell = ({ address }: PlannedChange): string => {
    const parsed = parseAddress(address);
    return parsed ? formatAddress(parsed) : address;
  };
  const planned = new Set(plan.changes.map(asWeSpell));
  const lost = imports
    .filter((address) => !planned.has(address))
    .map((address): PlannedChange => ({ address, storedAs: address, action: 'lost', attributes: [], digest: '' }));
  return { ...plan, changes: [...plan.changes, ...lost] };
}

/** An import does not know which values the code marks, and the engine calls adding a mark an update. */
function onlyMarks({ action, attributes }: PlannedChange): boolean {
  return action === 'update' && attributes.length > 0 && attributes.every((name) => name.startsWith('sensitivity of '));
}

function withoutExpected(plan: EnginePlan, { expects }: RootToPlan): { plan: EnginePlan; harmless?: string } {
  if (!expects) return { plan };
  const changes = plan.changes.filter((change) => change.action !== expects && !onlyMarks(change));
  if (changes.length === plan.changes.length) return { plan };
  const marked = plan.changes.filter(onlyMarks).length;
  const harmless = `${plan.changes.length - changes.length} to ${expects}${marked > 0 ? `, ${marked} of them to mark as sensitive` : ''}`;
  return { plan: { ...plan, changes }, harmless };
}

function summary(outcome: Outcome): string {
  if ('failure' in outcome) return 'no plan';
  return outcome.plan.changes.length === 0 ? 'no changes' : counted(outcome.plan.changes.length, 'change');
}
