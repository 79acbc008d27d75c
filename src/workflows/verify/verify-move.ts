// Plans every root that a move touches, against its state as the migration will leave it.

import { copyFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { at, required } from '../../base/collections.js';
import { StatesplitError } from '../../base/diagnostic.js';
import { chooseEnvironments, inEnvironment } from '../../estate/rules/environments.js';
import { NO_RULES } from '../../estate/rules/model.js';
import { readCodeFiles } from '../../io/code-files.js';
import { findEngine } from '../../io/engine/find.js';
import { withScratch } from '../../io/engine/scratch.js';
import { dataDirectory } from '../../io/engine/workspace.js';
import { mapVarFiles } from '../../io/given-values.js';
import { optionsFor } from '../../io/live-roots.js';
import { loadMove } from '../../io/move-files.js';
import { findStateOf, loadRoot } from '../../io/root.js';
import { statesAfter } from '../../split/move/carve.js';
import { formerFile, type MoveRecord, type RecordedRoot, type RecordedState } from '../../split/move/record.js';
import type { Engine } from '../../terraform/config/engine.js';
import { secretsOfState } from '../../terraform/secrets/values.js';
import type { StoredState } from '../../terraform/state/read.js';
import { countInstances } from '../../terraform/state/values.js';
import { copyRoot } from './copy.js';
import type { RootVerdict, Verdict, VerifyOptions } from './model.js';
import { type Outcome, planRoots, type RootWithCode } from './plan-roots.js';
import { providerInstaller } from './providers.js';
import type { PlannedChange } from './read-plan.js';
import type { Stage } from './rehearsal.js';

const MOST_ENGINES = 4;

/** One root in one environment. */
interface Subject extends RecordedRoot {
  readonly number: number;
  readonly run: RecordedState;
}

interface Context {
  /** Absolute. */
  readonly out: string;
  readonly record: MoveRecord;
  readonly engine: Engine;
  readonly cache: string;
  readonly options: VerifyOptions;
}

async function liveState(
  { name, directory, isNew, run }: Subject,
  environment: string | undefined,
  { engine, options }: Context,
): Promise<StoredState | undefined> {
  if (!existsSync(directory))
    throw new StatesplitError({
      code: 'root-missing',
      where: name,
      cause: 'This root of the move is missing.',
      remedy: 'Check out the code that `statesplit move` edited.',
    });
  if (isNew) return undefined;
  options.onProgress?.(`Reading the state of ${name}…`);
  const { workspace, varFiles, backendConfig, ownSettings, lineage } = run;
  const given = await optionsFor(directory, { ...options, rules: NO_RULES });
  const root = await loadRoot({
    ...{ directory, workspace, engine: engine.command },
    rules: {
      ...NO_RULES,
      environments: environment ? [{ name: environment, workspace, varFiles: [], backendConfig: [] }] : [],
    },
    assignments: [
      ...varFiles.filter((file) => existsSync(resolve(directory, file))).map((file) => ({ file })),
      ...(given.assignments ?? []),
    ],
    backendConfig: [...backendConfig, ...(given.backendConfig?.length ? [...given.backendConfig, ...ownSettings] : [])],
  });
  const { state } = await findStateOf(root, undefined);
  if (!lineage || state.lineage === lineage) return state;
  const cause = `This is not the state that the move was planned for: its lineage is ${state.lineage ?? 'empty'}, not ${lineage}.`;
  throw new StatesplitError({
    code: 'state-other-lineage',
    where: name,
    cause,
    remedy: 'Check the backend settings and the credentials.',
  });
}

function toPlan(subject: Subject, side: 'before' | 'after', state: StoredState, { engine }: Context): RootWithCode {
  const { name, directory, run, secretFiles } = subject;
  const varFiles = (side === 'after' ? run.varFiles : run.formerVarFiles).filter((file) =>
    existsSync(resolve(directory, file)),
  );
  return {
    ...{ name, directory, state, varFiles, secretFiles, workspace: run.workspace, leftOut: [] },
    remoteStates: subject[side].remoteStates,
    resources: state.resources,
    code: readCodeFiles(directory, engine.kind, name),
  };
}

/** Runs `work` with each root's earlier code in a directory beside it. */
async function withFormerCode<T>(
  [subject, ...others]: readonly Subject[],
  out: string,
  work: (former: Subject[]) => Promise<T>,
): Promise<T> {
  if (!subject) return work([]);
  return withScratch(
    (directory) => {
      copyRoot({ directory: subject.directory, leftOut: [], secretFiles: [] }, directory, undefined);
      for (const { path, existed } of subject.files.filter((file) => !file.path.startsWith('../'))) {
        const kept = join(out, 'migration', formerFile(subject.number, path));
        if (existed && !existsSync(kept)) continue;
        rmSync(join(directory, path), { force: true });
        mkdirSync(dirname(join(directory, path)), { recursive: true });
        if (existed) copyFileSync(kept, join(directory, path));
      }
      return withFormerCode(others, out, (rest) => work([{ ...subject, directory }, ...rest]));
    },
    join(dirname(subject.directory), '.verify-'),
  );
}

const changesOf = (outcome: Outcome | undefined): readonly PlannedChange[] =>
  outcome && 'plan' in outcome ? outcome.plan.changes : [];

async function verifyIn(
  { name: environment, states }: MoveRecord['environments'][number],
  context: Context,
): Promise<Verdict> {
  const { out, record, engine, cache, options } = context;
  const { allowExistingChanges: allowsExisting = false, onProgress: progress = (): void => {} } = options;
  const subjects = record.roots.map(
    (root, number): Subject => ({
      ...root,
      number,
      directory: resolve(out, 'migration', root.directory),
      run: at(states, number),
    }),
  );
  const live: (StoredState | undefined)[] = [];
  for (const subject of subjects) live.push(await liveState(subject, environment, context));
  const source = required(live[0], "the source's state");
  if (source.resources.some(({ address }) => address.name === record.fence.name))
    throw new StatesplitError({
      code: 'state-already-split',
      where: at(subjects, 0).name,
      cause: 'This move was migrated already.',
      remedy: 'Plan the roots themselves. Its rollback.sh goes back.',
    });
  const after = statesAfter(record, live);

  const install = providerInstaller(
    subjects.map(({ directory }) => join(dataDirectory(directory), 'providers')),
    cache,
  );
  const plan = (roots: readonly RootWithCode[]): Promise<Outcome[]> =>
    withScratch((vault) => {
      const stage: Stage = {
        ...{ engine, vault, install, state: source, assignments: options.assignments ?? [] },
        encrypted:
          engine.kind === 'tofu' && (states.some(({ encrypted }) => encrypted) || Boolean(process.env.TF_ENCRYPTION)),
        engines: pLimit(Math.min(MOST_ENGINES, availableParallelism())),
        secrets: () => live.flatMap((state) => (state ? [...secretsOfState(state)] : [])),
      };
      return planRoots(roots, { stage, monolithDirectory: at(subjects, 0).directory, allowsExisting, progress });
    });
  const inOrder = (side: 'before' | 'after', all: readonly Subject[]): Subject[] =>
    all.toSorted((a, b) => a[side].position - b[side].position);
  const planned = inOrder(
    'after',
    subjects.filter(({ isRetired }) => !isRetired),
  );
  const outcomes = await plan(
    planned.map((subject) => toPlan(subject, 'after', at(after.states, subject.number), context)),
  );

  const earlier = inOrder(
    'before',
    subjects.filter(({ isNew }) => !isNew),
  );
  const hasChanges = outcomes.some((outcome) => changesOf(outcome).length > 0);
  if (hasChanges) progress('Planning the earlier code, to see which of these changes it already has…');
  const baseline = !hasChanges
    ? []
    : await withFormerCode(earlier, out, (former) =>
        plan(former.map((subject) => toPlan(subject, 'before', required(live[subject.number], subject.name), context))),
      );
  const existing = new Set(
    earlier.flatMap(({ name }, index) =>
      changesOf(baseline[index]).map(({ digest, address }) => `${name} ${digest} ${address}`),
    ),
  );

  const roots = planned.map(({ name, number, units }, index): RootVerdict => {
    const outcome = at(outcomes, index);
    const formerly = (address: string): [string, string] => {
      const unit = units.find(
        (one) => `${address}.`.startsWith(`${one.after}.`) || address.startsWith(`${one.after}[`),
      );
      return unit ? [at(subjects, 0).name, unit.before + address.slice(unit.after.length)] : [name, address];
    };
    const managed = at(after.states, number).resources.filter(
      ({ address }) => !address.name.startsWith('stale_code_fence_'),
    );
    return {
      ...{
        name,
        instances: countInstances(managed),
        moves: 0,
        failure: 'failure' in outcome ? outcome.failure : undefined,
      },
      differences: changesOf(outcome).map(({ address, action, attributes, digest }) => {
        const [home, stored] = formerly(address);
        return { address, action, attributes, existing: existing.has(`${home} ${digest} ${stored}`) };
      }),
    };
  });
  const retired = subjects.filter(
    ({ isRetired, number }) => isRetired && countInstances(at(after.states, number).resources) > 1,
  );
  const mismatches = [
    ...after.mismatches,
    ...retired.map(({ name }) => ({
      code: 'instance-unplanned',
      where: name,
      cause: 'It is to be retired, and its state has gained instances since.',
      remedy: 'Undo the edits, and move again.',
    })),
  ];
  const isClean = ({ failure, differences }: RootVerdict): boolean =>
    failure === undefined && differences.every((one) => one.existing && allowsExisting);
  return {
    ...{ environment, allowsExisting, roots, mismatches, engine: engine.kind, method: 'state-mv', isMove: true },
    passed: mismatches.length === 0 && roots.every(isClean),
    outputs: undefined,
    baselineFailure: baseline.flatMap((outcome) => ('failure' in outcome ? outcome.failure : []))[0],
    notCovered: ['drift, since nothing was refreshed', 'readers outside this repository'],
  };
}

/** It writes to no backend and applies nothing. */
export async function verifyMove(given: string, options: VerifyOptions): Promise<Verdict[]> {
  if (options.state !== undefined)
    throw new StatesplitError({
      code: 'state-of-split',
      where: '--state',
      cause: 'Each root of a move has a state of its own.',
      remedy: 'Leave the flag out.',
    });
  const record = await loadMove(given);
  const out = resolve(given);
  const engine = findEngine({ flag: options.engine, remembered: record.engine });
  const named = record.environments.flatMap(({ name, states }) => (name === undefined ? [] : { name, states }));
  const chosen = chooseEnvironments(named, options.env, 'This move');
  const assignments = mapVarFiles(options.assignments, (path) => resolve(path));
  const all = chosen.length > 0 ? chosen : record.environments;
  const verdicts: Verdict[] = [];
  await withScratch(
    async (cache) => {
      for (const one of all) {
        const context = { out, record, engine, cache, options: { ...options, assignments } };
        const verdict = await inEnvironment(one.name, () => verifyIn(one, context)).catch((error: unknown): Verdict => {
          const isMigrated = error instanceof StatesplitError && error.diagnostics[0]?.code === 'state-already-split';
          if (!isMigrated || verdicts.filter(({ migrated }) => migrated).length === all.length - 1) throw error;
          const nothing = {
            passed: true,
            allowsExisting: false,
            roots: [],
            outputs: undefined,
            mismatches: [],
            notCovered: [],
          };
          return { ...nothing, environment: one.name, method: 'state-mv', engine: engine.kind, migrated: true };
        });
        verdicts.push(verdict);
      }
    },
    join(out, '.verify-'),
  );
  return verdicts;
}
