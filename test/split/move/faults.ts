// Interrupts one engine call of a move's script, checks the guarantee, and then goes both forward and back.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { exits } from '../../support/index.js';
import { FAULTS, type Fault, LIES, type Lie, type Script } from '../migration/faults.js';
import { wrapEngine } from '../migration/scenario.js';
import { type Folder, liveRoots, THREE } from './roots.js';

const HOLDERS = ['net', 'app'];
const ROOTS = [...HOLDERS, 'mon'];

export interface Moved {
  folder: Folder;
  /** The code before the move. */
  earlier: Record<string, string>;
  /** What net and app held. */
  held: string[][];
}

export async function movedQueue(engine = 'terraform'): Promise<Moved> {
  const folder = await liveRoots(THREE, engine);
  const moved = { folder, earlier: folder.files(), held: HOLDERS.map((name) => folder.instances(name)) };
  await exits(0, folder.move('terraform_data.queue', 'net', 'app', 'step'));
  return moved;
}

export const wrapped = ({ engine }: Folder, hook = '') => wrapEngine({ monolith: { engine } } as never, hook);

export async function callsOf({ folder }: Moved, script: Script): Promise<string[]> {
  const { env, calls } = wrapped(folder);
  await exits(0, folder.copy().script('step', script, ['--yes'], env));
  return calls();
}

/** Every instance is in a state, and in at most one that can be applied. No checkout would create or destroy one. */
export async function expectGuarantee({ earlier, held }: Moved, folder: Folder): Promise<void> {
  const checkouts = [folder, folder.copy(earlier)];
  const holders = await Promise.all(
    HOLDERS.map(async (name) => {
      const plans = await Promise.all(
        checkouts.map((one) => one.root(name).attempt('plan', '-no-color', '-input=false')),
      );
      const made = plans.filter(({ status }) => status === 0);
      for (const { stdout } of made) expect(stdout, `the plan of ${name}`).not.toMatch(/will be|must be/);
      expect(made.length, `checkouts that can plan ${name}`).toBeLessThan(2);
      return { holds: folder.instances(name), applies: made.length > 0 };
    }),
  );
  for (const instance of held.flat()) {
    const having = holders.filter(({ holds }) => holds.includes(instance));
    expect(having.length, `states that hold ${instance}`).toBeGreaterThan(0);
    expect(having.filter(({ applies }) => applies).length, `roots that can apply ${instance}`).toBeLessThan(2);
  }
}

async function goBackAndOn({ earlier, held }: Moved, folder: Folder, script: Script): Promise<void> {
  // The work folder is lost with the runner.
  fs.rmSync(path.join(folder.directory, 'step/migration/work'), { recursive: true });
  const back = folder.copy();
  await exits(0, back.script('step', 'rollback.sh'));
  expect(HOLDERS.map((name) => back.instances(name))).toEqual(held);
  await back.copy(earlier).expectClean(...ROOTS);

  const forward = script === 'migrate.sh' ? folder : back;
  await exits(0, forward.script('step', 'migrate.sh'));
  await forward.expectClean(...ROOTS);
  expect(forward.instances(...HOLDERS)).toEqual(held.flat().sort());
  expect(forward.instances('net')).toHaveLength(1);
}

/** Runs that leave the same states have the same future, so `seen` keeps all but the first from being played out. */
async function judge(moved: Moved, folder: Folder, script: Script, seen: Set<string>): Promise<void> {
  const situation = ROOTS.map(folder.stateText)
    .join()
    .replace(/\d{8}T\d{6}Z-[\da-f]{6}/g, '');
  if (seen.has(situation)) return;
  seen.add(situation);
  await expectGuarantee(moved, folder);
  await goBackAndOn(moved, folder, script);
}

/** `call` counts from 1. */
export async function survive(moved: Moved, script: Script, call: number, fault: Fault, seen: Set<string>) {
  const folder = moved.folder.copy();
  const { env, calls } = wrapped(folder, `if [ "$n" = ${call} ]; then ${FAULTS[fault]}; fi`);
  const { status, stderr } = await folder.script('step', script, ['--yes'], env);
  const name = calls()[call - 1];
  if (fault.startsWith('is killed')) expect(status).toBeNull();
  else if (fault === 'fails after' && name.endsWith('state push'))
    expect([status, stderr]).toEqual([0, expect.stringContaining('but it landed')]);
  else if (script === 'rollback.sh' && name.startsWith('copy of')) {
    // A rollback goes on without its rehearsal, and leaves the outputs to the operator.
    expect([status, stderr]).toEqual([0, expect.stringContaining('Going on without the earlier outputs')]);
    expect(HOLDERS.map((root) => folder.instances(root))).toEqual(moved.held);
    const restored = folder.copy(moved.earlier);
    for (const root of HOLDERS) await restored.root(root).apply('-refresh-only');
    return restored.expectClean(...ROOTS);
  } else expect([status, stderr]).toEqual([1, expect.stringMatching(/^Next: .*bash .*\.sh'/m)]);
  await judge(moved, folder, script, seen);
}

/** The script may stop or finish. Either way nothing is lost. */
export async function surviveLie(moved: Moved, script: Script, call: number, lie: Lie, seen: Set<string>) {
  const folder = moved.folder.copy();
  const { status, stderr } = await folder.script(
    'step',
    script,
    ['--yes'],
    wrapped(folder, `at=${call}; ${LIES[lie]}`).env,
  );
  expect([0, 1, 2]).toContain(status);
  if (stderr.includes('Going on without the earlier outputs')) await expectGuarantee(moved, folder);
  else await judge(moved, folder, script, seen);
}
