// Every fault, and the lies about output, at every engine call of a move's two scripts.
import { beforeAll, describe, expect, it } from 'vitest';
import { FAULTS, type Fault } from '../split/migration/faults.js';
import { callsOf, type Moved, movedQueue, survive, surviveLie } from '../split/move/faults.js';
import { exits, needs } from '../support/index.js';

const each = (roots: string[], ...commands: string[]) =>
  roots.flatMap((root) => commands.map((command) => `${root} ${command}`));
const push = (...roots: string[]) => each(roots, 'state push', 'state pull');
const ROOTS = ['net', 'app', 'mon'];
const OPENING = [
  ...['empty version', ...each(ROOTS, 'init'), ...each(ROOTS.toReversed(), 'state pull')],
  ...each(['copy of 0', 'copy of 1', 'copy of 2'], 'init', 'apply', 'plan'),
];

const CALLS = {
  'migrate.sh': [...OPENING, ...push('net', 'app'), 'app state pull', ...push('net', 'app'), ...each(ROOTS, 'plan')],
  'rollback.sh': [...OPENING, ...push('app', 'net'), 'net state pull', ...push('app', 'net')],
};

describe.runIf(needs('terraform')).each(['migrate.sh', 'rollback.sh'] as const)('%s of a move', (script) => {
  let moved: Moved;
  const seen = new Set<string>();
  beforeAll(async () => {
    moved = await movedQueue();
    if (script === 'rollback.sh') await exits(0, moved.folder.script('step', 'migrate.sh'));
    expect(await callsOf(moved, script)).toEqual(CALLS[script]);
  });

  const calls = CALLS[script].map((call, index) => [index + 1, call] as const);
  describe.each(Object.keys(FAULTS) as Fault[])('when the engine %s', (fault) => {
    it.each(calls)('call %i, %s', (call) => survive(moved, script, call, fault, seen));
  });
  describe.each(['prints nothing', 'is cut short', 'does nothing'] as const)('when a lying engine %s', (lie) => {
    it.each(calls)('at call %i, %s', (call) => surviveLie(moved, script, call, lie, seen));
  });
});
