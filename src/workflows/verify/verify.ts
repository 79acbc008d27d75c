import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { required } from '../../base/collections.js';
import { StatesplitError } from '../../base/diagnostic.js';
import { counted } from '../../base/quote.js';
import { inEnvironment } from '../../estate/rules/environments.js';
import { findEngine } from '../../io/engine/find.js';
import { withScratch } from '../../io/engine/scratch.js';
import { dataDirectory } from '../../io/engine/workspace.js';
import { diskTree } from '../../io/source-tree.js';
import { type GeneratedSplit, loadSplit, splitsOf } from '../../io/split.js';
import { methods } from '../../split/methods/index.js';
import { carveState, requireMonolithState } from '../../split/migration/carve.js';
import { wirings } from '../../split/wirings/index.js';
import type { Engine } from '../../terraform/config/engine.js';
import { secretsOfState } from '../../terraform/secrets/values.js';
import { countInstances } from '../../terraform/state/values.js';
import { planMonolith } from './baseline.js';
import { codeChangedSince } from './changed-code.js';
import { outputDifferences, resourceDifferences } from './compare.js';
import { checkValues, currentState, withAbsolutePaths, withCode } from './inputs.js';
import type { RootVerdict, Verdict, VerifyOptions } from './model.js';
import { outcomeOf, planRoots, type RootWithCode } from './plan-roots.js';
import { providerInstaller } from './providers.js';
import { type EnginePlan, rawOutputs } from './read-plan.js';
import type { Stage } from './rehearsal.js';
import { openOldUnit, withUnitsStaged } from './units.js';

/** Each engine starts its own providers, and a cloud's takes most of a gigabyte. */
const MOST_ENGINES = 4;

const NOTHING_PLANNED = {
  passed: true,
  allowsExisting: false,
  roots: [],
  outputs: undefined,
  mismatches: [],
  notCovered: [],
};

type Findings = Pick<Verdict, 'roots' | 'outputs' | 'baselineFailure'>;

/**
 * Plans every root of the split in `out` against its part of the state, in each environment. It writes to no backend
 * and applies nothing.
 */
export async function verifySplit(out: string, given: VerifyOptions = {}): Promise<Verdict[]> {
  const whole = loadSplit(out);
  const options = withAbsolutePaths(given, whole);
  const splits = splitsOf(whole, options);
  const engine = findEngine({ flag: options.engine, remembered: whole.migration.engine });
  const verdicts: Verdict[] = [];
  // Providers are programs, and the system's temporary directory may forbid running any.
  await withScratch(
    async (cache) => {
      for (const split of splits) {
        const { environment, method } = split.migration;
        const onProgress = (message: string): void =>
          options.onProgress?.(environment ? `${environment}: ${message}` : message);
        try {
          verdicts.push(
            await inEnvironment(environment, () => verifyOne(split, engine, cache, { ...options, onProgress })),
          );
        } catch (error) {
          // Environments are migrated one at a time, and those that still wait must stay verifiable.
          const isMigrated = error instanceof StatesplitError && error.diagnostics[0]?.code === 'state-already-split';
          if (!isMigrated || verdicts.filter(({ migrated }) => migrated).length === splits.length - 1) throw error;
          verdicts.push({ ...NOTHING_PLANNED, environment, method, engine: engine.kind, migrated: true });
        }
      }
    },
    join(whole.out, '.verify-'),
  );
  return verdicts;
}

async function verifyOne(
  split: GeneratedSplit,
  engine: Engine,
  cache: string,
  options: VerifyOptions,
): Promise<Verdict> {
  const { migration } = split;
  const old = await openOldUnit(split, engine, options);
  const { state, name } = old ?? (await currentState(split, engine, options));
  const monolithDirectory = old?.unit.directory ?? split.monolithDirectory;
  requireMonolithState(state, migration, name);
  const carving = carveState(state, migration, name);
  const method = methods[migration.method];
  const inPlace = method.rootsToPlan({ ...split, tree: diskTree(split.out), state, carving });
  const all = await withUnitsStaged(inPlace, split, engine);
  const roots = withCode(all, split, engine);
  checkValues(roots, split, engine, options);

  const installed = [monolithDirectory ?? [], ...roots.map(({ directory }) => directory)]
    .flat()
    .map((root) => join(dataDirectory(root), 'providers'));
  const findings = await withScratch((vault) => {
    const stage: Stage = {
      engine,
      state,
      vault,
      encrypted: engine.kind === 'tofu' && (migration.monolith.encrypted || Boolean(process.env.TF_ENCRYPTION)),
      assignments: options.assignments ?? [],
      install: providerInstaller(installed, cache),
      engines: pLimit(Math.min(MOST_ENGINES, availableParallelism())),
      secrets: () => secretsOfState(state),
      oldUnit: old?.unit,
    };
    return rehearse(roots, roots.length === all.length, { ...split, monolithDirectory }, stage, options);
  });

  const allowsExisting = options.allowExistingChanges === true;
  const mismatches = [
    ...(method.keepsOneState ? [] : carving.mismatches),
    ...(options.allowChangedCode ? [] : codeChangedSince(split)),
  ];
  const differences = [...findings.roots.flatMap((root) => root.differences), ...(findings.outputs?.differences ?? [])];
  const passed =
    mismatches.length === 0 &&
    findings.roots.every(({ failure }) => failure === undefined) &&
    differences.every(({ existing }) => existing && allowsExisting);
  const codeless = all.filter((root) => !roots.some((other) => other.name === root.name)).map((root) => root.name);
  const gaps = [
    ...(codeless.length > 0 ? [`the plans of ${codeless.join(', ')}: they have no code yet`] : []),
    ...method.notCovered,
    ...(old
      ? ["Terragrunt's hooks: the engine ran directly in what it laid out"]
      : wirings[migration.wiring].notCovered),
  ];
  return {
    ...findings,
    environment: migration.environment,
    passed,
    engine: engine.kind,
    method: migration.method,
    allowsExisting,
    mismatches,
    notCovered: gaps,
  };
}

async function rehearse(
  roots: readonly RootWithCode[],
  isEveryRoot: boolean,
  split: GeneratedSplit,
  stage: Stage,
  options: VerifyOptions,
): Promise<Findings> {
  const { allowExistingChanges: allowsExisting = false, onProgress: progress = (): void => {} } = options;
  if (roots.length > 0) progress(`Initialising temporary copies of ${counted(roots.length, 'root')}…`);
  const outcomes = await planRoots(roots, {
    stage,
    monolithDirectory: split.monolithDirectory,
    allowsExisting,
    progress,
  });
  const plans = outcomes.flatMap((outcome) => ('plan' in outcome ? [outcome.plan] : []));
  const stored = rawOutputs(stage.state.text(), stage.state.outputs);
  const findingsBeside = (baseline: EnginePlan | undefined): Findings => ({
    roots: roots.map(({ name, resources }, index): RootVerdict => {
      const outcome = required(outcomes[index], name);
      const root = { name, instances: countInstances(resources), moves: 0, differences: [] };
      if ('failure' in outcome) return { ...root, failure: outcome.failure };
      return {
        ...root,
        moves: outcome.plan.moves,
        harmless: outcome.harmless,
        differences: resourceDifferences(outcome.plan, baseline),
      };
    }),
    outputs:
      isEveryRoot && plans.length === roots.length
        ? { checked: stored.length, differences: outputDifferences(stored, plans, baseline) }
        : undefined,
  });

  const alone = findingsBeside(undefined);
  if (!plans.some(({ changes }) => changes.length > 0) && !alone.outputs?.differences.length) return alone;
  progress('Planning the monolith, to see which of these changes it already has…');
  const baseline = await outcomeOf(() => planMonolith(split, stage));
  return 'plan' in baseline ? findingsBeside(baseline.plan) : { ...alone, baselineFailure: baseline.failure };
}
