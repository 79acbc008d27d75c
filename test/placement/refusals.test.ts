import { describe, expect, test } from 'vitest';
import { NO_RULES } from '../../src/estate/rules/model.js';
import { place } from '../../src/placement/place.js';
import { placementOf } from '../../src/placement/restore.js';
import { contents, estateOf, pins, refusal, rulesOf, STACK } from './estates.js';

const estate = estateOf({
  ...STACK,
  'module.queue': { holds: ['aws_sqs_queue'], instances: 9, tags: { Team: 'red' } },
});
const refused = (rules, of = estate) => refusal(() => place(of, rules));

test.each([
  ['aws_vcp.main', 'Did you mean aws_vpc.main?'],
  ['aws_db_instanc.*', 'Did you mean aws_db_instance.*?'],
  ['aws_subnet', 'Did you mean aws_subnet.*?'],
  ['queue', 'Did you mean module.queue?'],
  ['aws_instance.web[0]', 'Name aws_instance.web, with no key.'],
  ['aws_instance.web[*]', 'Name aws_instance.web, with no key.'],
  ['module.queue.*', 'Name module.queue, or split its contents with --open module.queue.'],
  ['module.queue.aws_sqs_queue.this', 'A module call moves whole.'],
  ['data.aws_ami.x', 'A data source is not placed'],
])('a pin on %s is refused with help', async (pattern, help) => {
  const message = await refused(pins(`${pattern}=x`));
  expect(message).toContain(`--pin: ${pattern} matches no unit.`);
  expect(message).toContain(help);
});

test('every faulty rule is reported in one run, with its line', async () => {
  const yaml = [
    'components:',
    '  a: {files: [mian.tf]}',
    '  b: {tags: {team: red}}',
    '  c: {categories: [netwrok]}',
    'apart: [[aws_vpc.main, nothing.*]]',
    'catalog: {aws_vcp: {role: free}}',
  ].join('\n');
  const message = await refused(rulesOf(yaml));
  expect(message).toMatch(/statesplit.yaml:2: .*\n {2}Did you mean main.tf\?/);
  expect(message).toMatch(/statesplit.yaml:3: .*\n {2}Did you mean Team\?/);
  expect(message).toMatch(/statesplit.yaml:4: .*\n {2}Did you mean network\?/);
  expect(message).toContain('statesplit.yaml:5: nothing.* matches no unit.');
  expect(message).toMatch(/statesplit.yaml:6: .*\n {2}Did you mean aws_vpc\?/);
});

test('pins that overlap conflict', async () => {
  expect(await refused(pins('aws_vpc.main=a', 'aws_vpc.main=b'))).toContain('aws_vpc.main cannot be in both a');
  expect(await refused(pins('aws_*instance.*=a', '*.main=b'))).toContain('aws_db_instance.main cannot be in both');
});

test.each(['../up', 'Migration', ''])('a caller of the library cannot name a component "%s"', async (component) => {
  const rules = { ...NO_RULES, pins: [{ glob: { pattern: '*', where: 'here' }, component }] };
  await expect(place(estate, rules)).rejects.toMatchObject({ diagnostics: [{ code: 'bad-component-name' }] });
});

test('pins that force a cycle get the shortest chain, and moves that really resolve it', async () => {
  const given = { 'aws_vpc.main': 'a', 'aws_db_instance.main': 'b', 'aws_instance.web': 'a' };
  const asPins = (assignment) => pins(...Object.entries(assignment).map((pin) => pin.join('=')));
  const message = await refused(asPins(given));
  expect(message.split('\n')).toEqual([
    '--pin: a and b would depend on each other in a cycle, so none could be applied first:',
    '    main.tf:7: aws_instance.web (a) reads aws_db_instance.main (b)',
    '    main.tf:4: aws_db_instance.main (b) reads aws_subnet.private',
    '    main.tf:2: aws_subnet.private reads aws_vpc.main (a)',
    '  To break the cycle, do one of these:',
    '    move aws_instance.web to b',
    '    move aws_db_instance.main to a',
    '    move aws_vpc.main to b',
  ]);
  for (const [, unit, to] of message.matchAll(/move (\S+) to (\w+)/g)) {
    expect((await place(estate, asPins({ ...given, [unit]: to }))).units.get(unit).component).toBe(to);
  }
});

test('pins cannot part what is tied, or module calls that feed each other', async () => {
  const tied = estateOf({ 'x.a': [], 'x.b': ['x.a'] }, [['x.a', 'x.b']]);
  const message = await refused(pins('x.a=one', 'x.b=two'), tied);
  expect(message).toContain('main.tf:99: x.a stays with x.b because one replaces the other');
  expect(message).toContain('Pin both to one or both to two.');
  const calls = estateOf({ 'module.a': ['module.b'], 'module.b': ['module.a'] });
  expect(await refused(pins('module.a=one', 'module.b=two'), calls)).toContain('main.tf:2: module.b reads module.a');
});

test.each([
  ['apart: [[aws_vpc.main, aws_vpc.*]]', 'aws_vpc.main cannot be apart from itself'],
  [
    'apart: [[aws_vpc.main, aws_subnet.*]]\ncomponents: {a: {units: [aws_vpc.main, aws_subnet.*]}}',
    'both are pinned to a',
  ],
  ['apart: [[aws_vpc.main, aws_subnet.*]]\ntogether: [[aws_vpc.main, aws_instance.web]]', 'they cannot be parted'],
  ['maxInstances: 8', 'module.queue alone has 9.\n  Raise the limit, or split it with --open module.queue.'],
  [
    'components: {a: {units: [aws_vpc.main, aws_subnet.*], maxInstances: 1}}',
    'a may hold 1 instance, but what is pinned there',
  ],
  ['by: tag:team', 'Did you mean Team?'],
  ['by: cluster\nparts: 10', 'Ask for 9 or fewer.'],
])('%j cannot hold', async (yaml, expected) => {
  expect(await refused(rulesOf(yaml))).toContain(expected);
});

describe('a saved plan', () => {
  const saved = async () => {
    const placement = await place(estate, pins());
    const { cost, lowerBound, optimal } = placement;
    return {
      placement,
      components: Object.entries(contents(placement)).map(([name, units]) => ({ name, units })),
      units: [...placement.units].map(([address, unit]) => ({ address, ...unit })),
      summary: { edges: estate.edges.length, crossEdges: 5, cost, lowerBound, optimal },
    };
  };
  const moving = (plan, address, to) => ({
    ...plan,
    components: plan.components.map(({ name, units }) => ({
      name,
      units: [...units.filter((unit) => unit !== address), ...(name === to ? [address] : [])],
    })),
  });

  test('gives the placement back', async () => {
    const plan = await saved();
    expect(placementOf(estate, plan, 'plan.json')).toEqual(plan.placement);
  });

  test('loses its proof when edited, and its empty components', async () => {
    const edited = placementOf(
      estate,
      moving(await saved(), 'aws_cloudwatch_metric_alarm.cpu', 'compute'),
      'plan.json',
    );
    expect(edited).toMatchObject({
      components: ['network', 'database', 'compute'],
      optimal: false,
      lowerBound: 0,
      cost: 4,
    });
    expect(edited.units.get('aws_cloudwatch_metric_alarm.cpu').reason).toBe('listed in plan.json');
  });

  test('is refused when the monolith has changed, or an edit makes a cycle', async () => {
    const plan = await saved();
    const changed = await refusal(() => placementOf(estateOf({ ...STACK, 'x.new': [] }), plan, 'plan.json'));
    expect(changed).toContain('does not place: x.new.');
    expect(changed).toContain('no longer has: module.queue.');
    const cyclic = await refusal(() => placementOf(estate, moving(plan, 'aws_vpc.main', 'compute'), 'plan.json'));
    expect(cyclic).toContain('main.tf:2: aws_subnet.private (network) reads aws_vpc.main (compute)');
  });
});
