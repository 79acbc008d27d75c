import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadMonolith } from '../../src/io/monolith.js';
import { explain } from '../../src/placement/explain.js';
import { place } from '../../src/placement/place.js';
import { placementOf } from '../../src/placement/restore.js';
import { exits, REPO, runCli, writeRoot } from '../support/index.js';
import { dice } from './brute-force.js';
import { assignmentOf, contents, estateOf, refusal, rulesOf } from './estates.js';

const SERVICES = ['payments', 'orders', 'search', 'billing', 'catalog', 'shipping'];

const FOUNDATIONS = {
  'aws_vpc.main': [],
  'aws_subnet.private': ['aws_vpc.main'],
  'aws_subnet.public': ['aws_vpc.main'],
  'aws_nat_gateway.main': ['aws_subnet.public'],
  'aws_kms_key.main': [],
  'aws_route53_zone.main': [],
  'aws_ecs_cluster.main': [],
  'aws_db_subnet_group.main': ['aws_subnet.private'],
  'aws_db_instance.main': ['aws_db_subnet_group.main', 'aws_kms_key.main'],
  'aws_sns_topic.alerts': [],
};

function serviceOf(name) {
  const [role, queue, bucket, group, task, service] = [
    ...['iam_role', 'sqs_queue', 's3_bucket', 'security_group', 'ecs_task_definition', 'ecs_service'],
  ].map((type) => `aws_${type}.${name}`);
  return {
    [role]: [],
    [queue]: ['aws_kms_key.main'],
    [bucket]: ['aws_kms_key.main'],
    [group]: ['aws_vpc.main'],
    [`aws_iam_role_policy.${name}`]: [`role=${role}`, queue, bucket],
    [task]: [role, queue, bucket, 'aws_db_instance.main'],
    [service]: [task, group, 'aws_ecs_cluster.main', 'aws_subnet.private'],
    [`aws_cloudwatch_metric_alarm.${name}_cpu`]: [service, 'aws_sns_topic.alerts'],
    [`aws_route53_record.${name}`]: [service, 'aws_route53_zone.main'],
  };
}

const LAYOUTS = {
  'in one file': () => 'main.tf',
  'in a file each': (_, service) => `${service ?? 'base'}.tf`,
  'in a file for each type': (address) => `${address.split('_')[1].split('.')[0]}.tf`,
};

function platform(fileOf = LAYOUTS['in one file']) {
  const sketches = [[undefined, FOUNDATIONS], ...SERVICES.map((name) => [name, serviceOf(name)])].flatMap(
    ([service, units]) =>
      Object.entries(units).map(([address, reads]) => [address, { reads, file: fileOf(address, service) }]),
  );
  return estateOf(Object.fromEntries(sketches));
}

const byService = (flags = {}, yaml = '') => rulesOf(yaml, { by: 'service', ...flags });

test.each(Object.entries(LAYOUTS))('services %s get a root each, above the foundations', async (_, fileOf) => {
  const roots = contents(await place(platform(fileOf), byService()));
  for (const name of SERVICES) expect(roots[name]).toEqual(Object.keys(serviceOf(name)));
  const rootOf = (address) => Object.keys(roots).find((name) => roots[name].includes(address));
  expect(rootOf('aws_db_instance.main')).not.toBe(rootOf('aws_vpc.main'));
  expect(rootOf('aws_db_instance.main')).toBe(rootOf('aws_db_subnet_group.main'));
  expect(Math.min(...Object.values(roots).map((units) => units.length))).toBeGreaterThan(1);
});

test('tags find and name services whose names and files say nothing', async () => {
  const sketches = ['Checkout', 'Ledger', 'Search'].flatMap((service, index) =>
    Array.from({ length: 6 }, (_, n) => [`aws_sqs_queue.q${n}${index}`, { tags: { service } }]),
  );
  const placement = await place(estateOf(Object.fromEntries(sketches)), byService());
  expect(contents(placement).ledger).toEqual([0, 1, 2, 3, 4, 5].map((n) => `aws_sqs_queue.q${n}1`));
  expect(placement.components).toEqual(['checkout', 'ledger', 'search']);
  expect(placement.units.get('aws_sqs_queue.q01').reason).toBe('with others of the same service tag');
});

test('each root has a line, each unit a reason, and nothing is called optimal', async () => {
  const estate = platform();
  const placement = await place(estate, byService());
  expect(placement).toMatchObject({ optimal: false, lowerBound: 0 });
  expect(placement.descriptions.get('orders')).toBe(
    'Read by no other root: aws_ecs_service.orders and aws_ecs_task_definition.orders, with roles, security groups, queues and buckets.',
  );
  expect(placement.descriptions.get('network')).toMatch(/^A foundation that 7 roots read: aws_vpc.main, /);
  expect(placement.units.get('aws_sqs_queue.orders').reason).toBe('read by aws_iam_role_policy.orders and 1 more');

  const components = Object.entries(contents(placement)).map(([name, units]) => ({
    name,
    units,
    description: placement.descriptions.get(name),
  }));
  const crossEdges = estate.edges.filter(
    ({ from, to }) => placement.units.get(from).component !== placement.units.get(to).component,
  );
  const saved = {
    components,
    units: [...placement.units].map(([address, placed]) => ({ address, ...placed })),
    summary: { edges: estate.edges.length, crossEdges: crossEdges.length, cost: placement.cost },
  };
  expect(placementOf(estate, saved, 'plan.json').descriptions).toEqual(placement.descriptions);
});

test('explain prices a move by what the cut by service weighs', async () => {
  const { component, alternatives } = await explain(platform(), byService(), 'aws_cloudwatch_metric_alarm.orders_cpu');
  expect(component).toBe('orders');
  const toSearch = alternatives.find((one) => one.component === 'search');
  expect(toSearch).toMatchObject({ crossEdges: 1, objections: [] });
  expect(toSearch.cost).toBeGreaterThan(2);
});

describe('--parts', () => {
  test.each([3, 5, 12])('%i gives that many roots', async (parts) => {
    expect((await place(platform(), byService({ parts }))).components).toHaveLength(parts);
  });

  test('says so when there cannot be that many', async () => {
    const { notices } = await place(platform(), byService({ parts: 500 }));
    expect(notices.map(({ message }) => message)).toContain(
      'The cut has 64 roots, not 500: nothing more can be parted.',
    );
  });

  test('steers the way to cut that the rules chose, and no way that takes no parts', async () => {
    expect(rulesOf('by: service', { parts: 5 })).toMatchObject({ by: 'service', parts: 5 });
    expect(rulesOf('by: service\nparts: 5')).toMatchObject({ by: 'service', parts: 5 });
    expect(rulesOf('', { parts: 5 }).by).toBe('cluster');
    expect(await refusal(() => rulesOf('', { by: 'file', parts: 5 }))).toContain('--by cluster or service');
  });
});

test('a pin takes along what only serves the pinned unit, and changes nothing else', async () => {
  const before = assignmentOf(await place(platform(), byService()));
  const after = assignmentOf(await place(platform(), byService({ pin: ['aws_ecs_task_definition.orders=search'] })));
  const moved = [...after].filter(([address, component]) => before.get(address) !== component);
  expect(moved).toEqual(
    expect.arrayContaining(
      ['iam_role', 'iam_role_policy', 'ecs_task_definition'].map((type) => [`aws_${type}.orders`, 'search']),
    ),
  );
  expect(moved.filter(([address]) => !address.includes('.orders'))).toEqual([]);
  expect(after.get('aws_ecs_service.orders')).toBe('orders');
});

describe('a provider configured from a cluster or a database', async () => {
  const directory = writeRoot({
    'main.tf': `
      resource "aws_eks_cluster" "main" { role_arn = aws_iam_role.main.arn }
      resource "aws_iam_role" "main" {}
      data "aws_eks_cluster" "main" { name = aws_eks_cluster.main.name }
      provider "helm" {
        kubernetes = { host = data.aws_eks_cluster.main.endpoint }
      }
      resource "helm_release" "ingress" {}
      resource "helm_release" "autoscaler" {}
      resource "aws_db_instance" "main" {}
      provider "postgresql" { host = aws_db_instance.main.address }
      resource "postgresql_database" "main" {}
    `,
  });
  const { estate } = await loadMonolith({ directory, state: false });
  const warnings = ({ notices }) => notices.filter(({ message }) => message.includes('configures the provider'));

  test('is used only outside the root of that resource', async () => {
    const placement = await place(estate, byService());
    const rootOf = assignmentOf(placement);
    expect(rootOf.get('helm_release.ingress')).toBe('eks-addons');
    expect(rootOf.get('helm_release.autoscaler')).toBe('eks-addons');
    expect(rootOf.get('aws_eks_cluster.main')).not.toBe('eks-addons');
    expect(rootOf.get('postgresql_database.main')).not.toBe(rootOf.get('aws_db_instance.main'));
    expect(warnings(placement)).toEqual([]);
  });

  test('only gets a warning under --by layer', async () => {
    const placement = await place(estate, rulesOf());
    expect(contents(placement).compute).toEqual(
      expect.arrayContaining(['aws_eks_cluster.main', 'helm_release.ingress']),
    );
    expect(warnings(placement).find(({ component }) => component === 'compute')).toMatchObject({
      level: 'warning',
      where: 'main.tf:2',
      message: expect.stringContaining(
        'aws_eks_cluster.main configures the provider helm, used in the same component by helm_release.autoscaler and helm_release.ingress.',
      ),
    });
  });
});

test('on seeded random estates it is acyclic, and the same every time', async () => {
  const types = ['aws_vpc', 'aws_db_instance', 'aws_instance', 'aws_s3_bucket', 'aws_s3_bucket_policy', 'aws_iam_role'];
  for (let seed = 0; seed < 30; seed++) {
    const { below, chance } = dice(seed);
    const names = Array.from({ length: 2 * seed }, (_, n) => `${types[below(6)]}.${SERVICES[below(6)]}_${n}`);
    const sketches = names.map((name) => [
      name,
      { file: `f${below(5)}.tf`, reads: names.filter((other) => other !== name && chance(1 / names.length)) },
    ]);
    const estate = estateOf(Object.fromEntries(sketches));
    const rules = byService(seed % 3 === 0 ? { parts: 4 } : {});
    const placement = await place(estate, rules);
    const rank = (address) => placement.components.indexOf(placement.units.get(address).component);
    expect(
      estate.edges.filter(({ from, to }) => rank(from) < rank(to)),
      `seed ${seed}`,
    ).toEqual([]);
    expect(
      placement.notices.filter(({ kind }) => kind === 'anchor-moved'),
      `seed ${seed}`,
    ).toEqual([]);
    expect(await place(estate, rules), `seed ${seed}`).toEqual(placement);
  }
});

test('shop by service keeps its network, database and workloads apart, and describes each root', async () => {
  const { stdout } = await exits(
    0,
    runCli(['plan', join(REPO, 'examples/shop'), '--by', 'service', '--no-history', '--format', 'json']),
  );
  const { components } = JSON.parse(stdout);
  const landmarks = ['module.vpc', 'aws_db_instance.main', 'aws_ecs_service.service', 'aws_autoscaling_group.worker'];
  const homes = landmarks.map((address) => components.find(({ units }) => units.includes(address)));
  expect(new Set(homes).size).toBe(4);
  for (const [index, { description }] of homes.entries()) expect(description).toContain(landmarks[index]);
});
