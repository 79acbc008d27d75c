import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { estateFromState } from '../../src/estate/graph/from-state.js';
import { loadMonolith } from '../../src/io/monolith.js';
import { constraintsOf } from '../../src/placement/constraints.js';
import { place } from '../../src/placement/place.js';
import { exits, REPO, runCli } from '../support/index.js';
import { assignmentOf, pins } from './estates.js';

const directory = join(REPO, 'examples/shop');
const stateFile = join(directory, 'terraform.tfstate');
const {
  estate,
  environments: [{ state }],
} = await loadMonolith({ directory, state: stateFile });
const placement = await place(estate, pins());
const assignment = assignmentOf(placement);

const crossEdges = (of) => estate.edges.filter(({ from, to }) => of.get(from) !== of.get(to));
const LANDMARKS = {
  'module.vpc': 'network',
  'aws_db_instance.main': 'database',
  'random_password.db': 'database',
  'aws_secretsmanager_secret_version.db': 'database',
  'aws_dynamodb_table.carts': 'database',
  'aws_ecs_cluster.main': 'compute',
  'aws_ecs_service.service': 'compute',
  'aws_iam_role.execution': 'compute',
  'aws_lb.main': 'compute',
  'aws_autoscaling_group.worker': 'compute',
};

test('unaided it is proven optimal, and cuts less than the model-labelled split', async () => {
  const labelled = JSON.parse(readFileSync(join(REPO, 'test/fixtures/shop.assignment.json'), 'utf8')).assignment;
  const pinned = await place(estate, pins(...Object.entries(labelled).map((pin) => pin.join('='))));
  expect(placement).toMatchObject({
    optimal: true,
    components: ['network', 'database', 'compute', 'monitoring'],
    notices: [],
  });
  expect(crossEdges(assignment).length).toBeLessThan(crossEdges(assignmentOf(pinned)).length);
  expect(crossEdges(assignment).filter((edge) => edge.secret)).toEqual([]);
});

test('things are where anyone would look, and every attachment is with its parent', () => {
  expect(Object.fromEntries(assignment)).toMatchObject(LANDMARKS);
  const alarms = [...assignment].filter(([address]) => address.startsWith('aws_cloudwatch_metric_alarm.'));
  expect(alarms.map(([, component]) => component)).toEqual(Array(4).fill('monitoring'));
  const componentOf = (unit) => assignment.get(estate.units[unit].address);
  const attached = constraintsOf(estate, pins()).parents.flatMap((parent, unit) =>
    parent === undefined ? [] : [[unit, parent]],
  );
  expect(attached.length).toBeGreaterThan(15);
  for (const [unit, parent] of attached) expect(componentOf(unit)).toBe(componentOf(parent));
});

test('from its state alone the anchors land the same', async () => {
  const alone = await place(estateFromState(state), pins());
  expect(Object.fromEntries(assignmentOf(alone))).toMatchObject(LANDMARKS);
  // The alarms have no instances, so the state knows of no monitoring.
  expect(alone.components).toEqual(['network', 'database', 'compute']);
});

describe('explain', () => {
  const explain = (...args) => runCli(['explain', ...args, '--state', stateFile], { cwd: directory });

  test('tells the reason, the neighbours and the cycle that forbids a move', async () => {
    const { stdout } = await exits(0, explain('aws_db_instance.main'));
    expect(stdout).toContain('aws_db_instance.main is in database\n  Why: anchor of database.');
    expect(stdout).toMatch(/random_password\.db +database +secret +rds\.tf:\d+/);
    expect(stdout).toContain('network: would make a cycle.');
    expect(Math.max(...stdout.split('\n').map((line) => line.length))).toBeLessThanOrEqual(80);
  });

  test('its figures are those of the move, and an address inside a call finds the call', async () => {
    const { stdout } = await exits(0, explain('module.queue["invoices"].aws_sqs_queue.this', '--format', 'json'));
    const { address, alternatives } = JSON.parse(stdout);
    expect(address).toBe('module.queue');
    const { crossEdges: change } = alternatives.find(({ component }) => component === 'network');
    expect(change).toBeGreaterThan(0);
    expect(crossEdges(new Map([...assignment, [address, 'network']])).length).toBe(
      crossEdges(assignment).length + change,
    );
  });

  test('a mistyped address gets a suggestion', async () => {
    expect((await exits(1, explain('aws_db_instance.mian'))).stderr).toContain('Did you mean aws_db_instance.main?');
  });
});
