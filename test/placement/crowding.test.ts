import { describe, expect, test } from 'vitest';
import { rulesToSave } from '../../src/cli/wizard/rules-to-save.js';
import { assignmentOf, Session } from '../../src/cli/wizard/session.js';
import { NEW_RULES_TEXT } from '../../src/estate/rules/edit.js';
import { place } from '../../src/placement/place.js';
import { contents, estateOf, pins, rulesOf } from './estates.js';

/** Servers behind a load balancer each, on one network and one database. */
function farm(servers: number, more = {}) {
  const sketch = { 'aws_vpc.main': [], 'aws_db_instance.main': ['aws_vpc.main'] };
  for (let n = 0; n < servers; n++) {
    Object.assign(sketch, {
      [`aws_instance.s${n}`]: ['aws_vpc.main', 'aws_db_instance.main'],
      [`aws_ebs_volume.s${n}`]: [`aws_instance.s${n}`],
      [`aws_lb.s${n}`]: [],
      [`aws_lb_target_group.s${n}`]: [],
      [`aws_lb_listener.s${n}`]: [`load_balancer_arn=aws_lb.s${n}`, `aws_lb_target_group.s${n}`],
      [`aws_lb_target_group_attachment.s${n}`]: [`aws_lb_target_group.s${n}`, `aws_instance.s${n}`],
    });
  }
  return estateOf({ ...sketch, ...more });
}

const sizes = (placement) =>
  Object.fromEntries(Object.entries(contents(placement)).map(([name, units]) => [name, units.length]));

describe('a root that is mostly one layer', () => {
  test('gets a finer layer, and is told the flag that gives the same split', async () => {
    const placement = await place(farm(8), pins());
    expect(sizes(placement)).toEqual({ network: 1, database: 1, compute: 16, ingress: 32 });
    expect(placement.optimal).toBe(true);
    expect(placement.notices).toMatchObject([
      { level: 'info', message: 'compute would hold 48 of 50 units, so ingress became a component of its own.' },
    ]);
    const [, components] = /--components (\S+)\.$/.exec(placement.notices[0].remedy);
    expect(assignmentOf(await place(farm(8), rulesOf('', { components })))).toEqual(assignmentOf(placement));
  });

  test('is left alone when it is small', async () => {
    expect(sizes(await place(farm(4), pins()))).toEqual({ network: 1, database: 1, compute: 24 });
  });

  test('keeps the layers that were asked for, with a warning', async () => {
    const placement = await place(farm(8), rulesOf('', { components: 'network,database,compute' }));
    expect(sizes(placement)).toEqual({ network: 1, database: 1, compute: 48 });
    expect(placement.notices).toMatchObject([{ level: 'warning', component: 'compute' }]);
  });

  test('gets no layer that would make one more secret cross', async () => {
    const withRule = (mark) => farm(8, { 'aws_lb_listener_rule.x': ['aws_lb_listener.s0', `${mark}aws_instance.s0`] });
    expect((await place(withRule(''), pins())).components).toContain('ingress');
    expect((await place(withRule('!'), pins())).components).not.toContain('ingress');
  });

  test('keeps its added layer through the wizard, when moves leave it less crowded', async () => {
    const estate = farm(8);
    const session = Session.start(estate, pins(), await place(estate, pins()));
    const moved = session.move(session.unitsOf('compute'), 'servers');
    const { rules, held } = await rulesToSave(estate, moved.draft, NEW_RULES_TEXT, 'r.yaml');
    expect(rules.layers).toContain('ingress');
    expect(held).toEqual([]);
    expect(assignmentOf(await place(estate, rules))).toEqual(moved.draft.assignment);
  });
});

test('listed layers do not change another way to cut', async () => {
  const estate = farm(2, { 'module.a': ['aws_vpc.main'], 'module.b': ['module.a'] });
  const listed = await place(estate, rulesOf('layers: [ingress, dns]', { by: 'module' }));
  expect(contents(listed)).toEqual(contents(await place(estate, rulesOf('', { by: 'module' }))));
});
