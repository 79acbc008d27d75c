// Interrupts or falsifies one engine call of a script, checks the guarantee, and then goes both forward and back.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import {
  engineIn,
  exits,
  expectRetired,
  expectRolledBack,
  expectRootsClean,
  instanceContents,
  migrate,
  parseState,
  readFiles,
  rollback,
  run,
  runScript,
  type Split,
} from '../../support/index.js';
import { copyOf, wrapEngine } from './scenario.js';

const KILL = 'kill -KILL "$SCRIPT_PID"; exit 1';

export const FAULTS = {
  'is killed after': `real "$@"; ${KILL}`,
  'fails after': 'real "$@"; exit 1',
  'fails before': 'exit 1',
  'is killed before': KILL,
};

const BLIND = 'mv "$ACCOUNT" "$ACCOUNT.hidden"; real "$@"; status=$?; mv "$ACCOUNT.hidden" "$ACCOUNT"';
const HIDE_2 = 'case $status in 0 | 2) exit 0 ;; *) exit 1 ;; esac';

/** `$at` is the number of the call. These need the monolith of `splitWithAccount`. */
export const LIES = {
  'turns exit 2 into 0': `if [ $n = $at ]; then real "$@"; status=$?; ${HIDE_2}; fi`,
  'prints nothing': 'if [ $n = $at ]; then real "$@" >/dev/null; exit; fi',
  'is cut short':
    'if [ $n = $at ]; then text=$(real "$@"); status=$?; printf %s "${text:0:${#text}/2}"; exit $status; fi',
  'does nothing': '[ $n != $at ] || exit 0',
  'sees no objects': `if [ $n = $at ]; then ${BLIND}; exit $status; fi`,
  'sees no objects from then on, and hides exit 2': `if [ $n -ge $at ]; then ${BLIND}; ${HIDE_2}; fi`,
};

export type Lie = keyof typeof LIES;
export type Fault = keyof typeof FAULTS;
export type Script = 'migrate.sh' | 'rollback.sh';

const keptNames = (split: Split) => split.plan.components.filter(({ keep }) => keep).map(({ name }) => name);

/** The engine calls of an undisturbed run. */
export async function callsOf(split: Split, script: Script): Promise<string[]> {
  const { env, calls } = wrapEngine(split);
  await exits(0, runScript(copyOf(split), script, ['--yes'], env));
  return calls();
}

/** Every instance is in a state. Of the roots that the engine lets plan, at most one has it, and none would destroy it. */
export async function expectGuarantee(split: Split): Promise<void> {
  const { monolith } = split;
  const holders = await Promise.all(
    [monolith.directory, ...split.roots].map(async (directory) => {
      const kept = keptNames(split).includes(path.basename(directory));
      const file = path.join(kept ? monolith.directory : directory, 'terraform.tfstate');
      const text = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
      const holds = text === '' ? [] : instanceContents(parseState(text));
      if (holds.length === 0) return { holds, applies: false };
      const root = engineIn(monolith.engine, directory);
      if (kept) await root.init();
      const { status, stdout } = await root.attempt('plan', '-no-color', '-input=false');
      if (status === 0) expect(stdout, `the plan of ${directory}`).not.toMatch(/will be (destroyed|created)/);
      return { holds, applies: status === 0 };
    }),
  );
  for (const instance of instanceContents(monolith.state)) {
    const having = holders.filter(({ holds }) => holds.includes(instance));
    expect(having.length, `states that hold ${instance}`).toBeGreaterThan(0);
    expect(having.filter(({ applies }) => applies).length, `roots that can apply ${instance}`).toBeLessThan(2);
  }
}

export async function expectMigrated(split: Split): Promise<void> {
  if (keptNames(split).length === 0) {
    await expectRootsClean(split);
    return expectRetired(split);
  }
  const { engine, directory, state } = split.monolith;
  const roots = split.roots.map((root) => engineIn(engine, root));
  for (const root of roots) await root.plansClean();
  const held = instanceContents(...(await Promise.all(roots.map((root) => root.pull()))));
  expect(held.filter((instance) => !instance.includes('statesplit-1 split'))).toEqual(instanceContents(state));
  await exits(1, engineIn(engine, directory).attempt('plan', '-input=false'));
}

/** All that a later run can depend on: the files outside `work`, but for the random parts of a state. */
function situationOf(split: Split): string {
  const files = Object.entries(readFiles(split.monolith.work)).filter(([name]) => !/\/work\/|\.backup$/.test(name));
  const initialised = split.roots.map((root) => fs.existsSync(path.join(root, '.terraform')));
  return JSON.stringify([initialised, files]).replace(/[\da-f-]{36}|\d{8}T\d{6}Z-[\da-f]{6}/g, '');
}

/** `call` counts from 1. With `seen`, only a kill after the call goes on from a situation already in that set. */
export async function survive(
  from: Split,
  script: Script,
  call: number,
  fault: Fault,
  seen?: Set<string>,
): Promise<void> {
  const split = copyOf(from);
  const { env, calls } = wrapEngine(split, `if [ "$n" = ${call} ]; then ${FAULTS[fault]}; fi`);
  const file = path.join(split.out, 'migration', script);
  const result = await run('bash', ['-c', 'SCRIPT_PID=$$ exec bash "$0" --yes', file], { env });
  if (fault.startsWith('is killed')) expect(result.status).toBeNull();
  else if (fault === 'fails after' && calls()[call - 1].endsWith('state push')) {
    expect([result.status, result.stderr]).toEqual([0, expect.stringContaining('reported failure, but it landed')]);
  } else expect([result.status, result.stderr]).toEqual([1, expect.stringMatching(/^Next.*: bash .*\.sh'/m)]);
  await expectGuarantee(split);
  if (isNew(split, seen) || fault === 'is killed after') await goBackAndOn(split, script);
}

/** The script may stop or finish. Either way nothing is lost. */
export async function surviveLie(
  from: Split & { account: string },
  script: Script,
  call: number,
  lie: Lie,
  seen?: Set<string>,
): Promise<void> {
  const split = copyOf(from);
  const { env } = wrapEngine(split, `at=${call}; ${LIES[lie]}`);
  const { status } = await runScript(split, script, ['--yes'], { ...env, ACCOUNT: from.account });
  expect([0, 1, 2]).toContain(status);
  // The guarantee depends on the files alone.
  if (!isNew(split, seen)) return;
  await expectGuarantee(split);
  await goBackAndOn(split, script);
}

function isNew(split: Split, seen = new Set<string>()): boolean {
  const size = seen.size;
  return seen.add(situationOf(split)).size > size;
}

async function goBackAndOn(split: Split, script: Script): Promise<void> {
  // The work folder is lost with the runner.
  fs.rmSync(path.join(split.out, 'migration', 'work'), { recursive: true });
  const back = copyOf(split);
  const untouched = (await rollback(back)).stdout.includes('nothing to roll back') && script === 'migrate.sh';
  // Before the fence, the new roots have no state to put one in.
  await expectRolledBack(untouched ? { ...back, plan: { ...back.plan, components: [] } } : back);

  const forward = script === 'migrate.sh' ? split : back;
  await migrate(forward);
  await expectMigrated(forward);
}

/** The points around each push. */
export async function surviveEachPush(from: Split, script: Script, faults: Fault[], pushes: number): Promise<void> {
  const points = (await callsOf(from, script)).flatMap((call, index) =>
    call.endsWith('state push') ? [index + 1] : [],
  );
  expect(points).toHaveLength(pushes);
  const seen = new Set<string>();
  for (const point of points) for (const fault of faults) await survive(from, script, point, fault, seen);
}
