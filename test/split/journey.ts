import path from 'node:path';
import { expect } from 'vitest';
import {
  applyMonolith,
  engineIn,
  exits,
  expectFaithfulCode,
  expectNothingLeaked,
  expectRetired,
  expectRolledBack,
  expectRootsClean,
  generate,
  migrate,
  rollback,
  run,
  runCli,
  tempDir,
  verify,
} from '../support/index.js';

const PINS = { net: 'network', db: 'database', app: 'compute', mon: 'monitoring' };

/** Nests the components in a new root, and requires a plan that moves every instance and changes none. */
export async function expectOnlyMoves(monolith) {
  const { engine, directory, state, code } = monolith;
  const out = path.join(tempDir(), 'nested');
  const used = Object.entries(PINS).filter(([prefix]) =>
    Object.values(code).some((text) => new RegExp(`[" ]${prefix}_`).test(text)),
  );
  const pins = used.flatMap(([prefix, name]) => ['--pin', `*.${prefix}_*=${name}`]);
  await exits(0, runCli(['generate', directory, '--out', out, '--engine', engine, '--method', 'moved', ...pins]));
  const root = engineIn(engine, out);
  await root.init();
  await root.must('plan', '-input=false', '-out=moves.tfplan');
  const plan = JSON.parse(await root.must('show', '-json', 'moves.tfplan'));
  const changes = plan.resource_changes.filter(({ mode }) => mode === 'managed');
  const others = changes.filter(({ change, previous_address }) => change.actions[0] !== 'no-op' || !previous_address);
  expect(others.map(({ address, change }) => [address, change.actions])).toEqual([]);
  expect(changes.length).toBe(
    state.resources.filter(({ mode }) => mode === 'managed').flatMap(({ instances }) => instances).length,
  );
  expect(Object.entries(plan.output_changes ?? {}).filter(([, { actions }]) => actions[0] !== 'no-op')).toEqual([]);
  if ((await run(engine, ['fmt', '-check', '-recursive'], { cwd: directory })).status === 0)
    await root.must('fmt', '-check', '-diff', '-recursive');
  return { out, root };
}

/** One applied monolith serves both methods: nesting only plans, and then the state is really split. */
export async function journey(source, { nests = true, rollsBack = false, ...options }) {
  const monolith = await applyMonolith(source, options);
  if (nests) await expectOnlyMoves(monolith);
  const split = await generate(monolith, options);
  await expectFaithfulCode(split);
  await verify(split);
  await migrate(split);
  await expectRootsClean(split);
  await expectRetired(split);
  if (rollsBack) {
    await migrate(split);
    await rollback(split);
    await expectRolledBack(split);
  }
  expectNothingLeaked(split);
  return split;
}
