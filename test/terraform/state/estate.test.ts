import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { estateFromState } from '../../../src/estate/graph/from-state.js';
import { readState } from '../../../src/terraform/state/read.js';
import { REPO } from '../../support/index.js';
import { resource, stateText } from './samples.js';

const estateOf = (resources, open?) => estateFromState(readState(Buffer.from(stateText(resources)), 's'), { open });
const arrows = ({ edges }) => edges.map(({ from, to, secret }) => `${from} ${secret ? '=>' : '->'} ${to}`);
const one = (address, attributes = {}, ...dependencies) => resource(address, { attributes, dependencies });
const VPC = 'vpc-0123456789abcdef0';
const GROUP = 'sg-0123456789abcdef0';

describe('dependencies', () => {
  it('reduce to exactly the edges that no longer path implies', () => {
    const pairs = fc.array(fc.tuple(fc.nat(11), fc.nat(11)), { maxLength: 40, size: 'max' });
    const property = fc.property(pairs, (arcs) => {
      const closure = [];
      for (let node = 0; node < 12; node++) {
        const direct = arcs.filter(([from, to]) => from === node && to < node).map(([, to]) => to);
        closure.push([...new Set(direct.flatMap((to) => [to, ...closure[to]]))]);
      }
      const expected = closure.flatMap((all, from) =>
        all.filter((to) => !all.some((via) => closure[via].includes(to))).map((to) => `a_b.n${from} -> a_b.n${to}`),
      );
      const estate = estateOf(closure.map((all, node) => one(`a_b.n${node}`, {}, ...all.map((to) => `a_b.n${to}`))));
      expect(arrows(estate).sort()).toEqual(expected.sort());
    });
    fc.assert(property, { seed: 4, numRuns: 200 });
  });

  it('may dangle, pass through data sources and form cycles', () => {
    const estate = estateOf([
      one('a_b.a', {}, 'a_b.b', 'a_b.c', 'a_b.gone', 'data.a_b.d'),
      one('a_b.b', {}, 'a_b.a', 'a_b.c'),
      one('a_b.c', {}, 'module.m.a_b.gone'),
      one('data.a_b.d'),
      one('module.m["x"].a_b.e'),
    ]);
    expect(estate.units.map(({ address }) => address)).toEqual(['a_b.a', 'a_b.b', 'a_b.c', 'module.m']);
    expect(arrows(estate)).toEqual(['a_b.a -> a_b.b', 'a_b.b -> a_b.a', 'a_b.b -> a_b.c', 'a_b.c -> module.m']);
  });
});

describe('ids', () => {
  it('restore an edge that the reduction dropped, and add one that no dependency shows', () => {
    const estate = estateOf([
      one('aws_vpc.main', { id: VPC }),
      one('aws_subnet.a', {}, 'aws_vpc.main'),
      one('aws_lb.web', { vpc_id: VPC }, 'aws_subnet.a', 'aws_vpc.main'),
      one('aws_s3_bucket.logs', { id: 'logs', arn: 'arn:aws:s3:::logs' }),
      one('aws_iam_policy.read', { policy: '{"Resource":["arn:aws:s3:::logs/*"]}' }),
    ]);
    expect(arrows(estate)).toEqual([
      'aws_iam_policy.read -> aws_s3_bucket.logs',
      'aws_lb.web -> aws_subnet.a',
      'aws_lb.web -> aws_vpc.main',
      'aws_subnet.a -> aws_vpc.main',
    ]);
    expect(estate.edges[2].readings).toEqual([{ value: 'aws_vpc.main.id', argument: 'vpc_id' }]);
  });

  it('make no edge when they are shared, plain or missing', () => {
    const zone = '023e105f4ecef8ad9ca31a8372d0c353';
    const estate = estateOf([
      one('cf_shield.a', { id: zone, zone_id: zone }),
      one('cf_shield.b', { id: zone, zone_id: zone }),
      one('cf_record.c', { zone_id: zone }),
      one('aws_iam_role.shop', { id: 'shop' }),
      one('aws_ecs_cluster.shop', { id: null, name: 'shop', role: 'shop' }),
    ]);
    expect(arrows(estate)).toEqual([]);
  });

  it('belong to the parent when its attachments share them', () => {
    const estate = estateOf([
      one('aws_s3_bucket.a', { id: 'assets' }),
      one('aws_s3_bucket_policy.a', { id: 'assets', bucket: 'assets' }, 'aws_s3_bucket.a'),
      one('aws_s3_object.o', { bucket: 'assets' }, 'aws_s3_bucket.a', 'aws_s3_bucket_policy.a'),
    ]);
    const read = estate.edges.filter(({ readings }) => readings[0].argument === 'bucket');
    expect(read.map(({ to }) => to)).toEqual(['aws_s3_bucket.a', 'aws_s3_bucket.a']);
  });

  it('never close a cycle, and point from child to parent', () => {
    const estate = estateOf([
      one('aws_vpc.main', { id: VPC, default_security_group_id: GROUP }),
      one('aws_default_security_group.main', { id: GROUP, vpc_id: VPC }),
      one('aws_subnet.a', { vpc_id: VPC }),
    ]);
    expect(arrows(estate)).toEqual(['aws_default_security_group.main -> aws_vpc.main', 'aws_subnet.a -> aws_vpc.main']);
  });
});

it('sees where the secrets of the shop flow, and no echo of an attachment', () => {
  const estate = estateFromState(readState(fs.readFileSync(path.join(REPO, 'examples/shop/terraform.tfstate')), 's'));
  expect(arrows(estate).filter((arrow) => arrow.includes('=>'))).toEqual([
    'aws_db_instance.main => random_password.db',
    'aws_secretsmanager_secret_version.db => random_password.db',
    'aws_ssm_parameter.database_url => random_password.db',
  ]);
  expect(arrows(estate).filter((arrow) => arrow.startsWith('aws_iam_role.'))).toEqual([]);
  expect(estate.units.reduce((total, unit) => total + unit.instances, 0)).toBe(98);
});

it('finds the commonest tag in every form, but never a sensitive one', () => {
  const tagged = (team, index_key) => ({ index_key, attributes: { tags: { Team: team } } });
  const steps = [
    { type: 'get_attr', value: 'tags' },
    { type: 'index', value: { value: 'Team', type: 'string' } },
  ];
  const { units } = estateOf([
    resource('a_b.aws', tagged('x', 0), tagged('y', 1), tagged('y', 2)),
    one('a_b.datadog', { tags: ['Team:dog'] }),
    resource('a_b.flat', { attributes: undefined, attributes_flat: { 'tags.%': '1', 'tags.Team': 'old' } }),
    one('a_b.google', { labels: { team: 'g' } }),
    one('a_b.kubernetes', { metadata: [{ labels: { Team: 'k' } }] }),
    one('a_b.scaling', { tag: [{ key: 'Team', value: 's' }] }),
    resource('a_b.secret', { ...tagged('hidden', 0), sensitive_attributes: [steps] }),
  ]);
  expect(units.map((unit) => unit.tag('Team'))).toEqual(['y', 'dog', 'old', 'g', 'k', 's', undefined]);
});

describe('opening a module call', () => {
  const resources = [
    one('a_b.main'),
    one('module.stack.a_b.main', {}, 'a_b.main'),
    one('module.stack.data.a_b.read'),
    one('module.stack.module.db[0].a_b.x', {}, 'a_b.main', 'module.stack.a_b.main'),
  ];

  it('drops the prefix, and renames only to avoid a clash', () => {
    const estate = estateOf(resources, ['module.stack']);
    expect(estate.units.map(({ address, formerAddress }) => [address, formerAddress])).toEqual([
      ['a_b.main', undefined],
      ['a_b.stack_main', 'module.stack.a_b.main'],
      ['module.db', 'module.stack.module.db'],
    ]);
    expect(arrows(estate)).toEqual(['a_b.stack_main -> a_b.main', 'module.db -> a_b.stack_main']);
  });

  it('refuses a keyed or unknown call', () => {
    expect(() => estateOf(resources, ['module.stack.module.db', 'module.stak'])).toThrow(
      /for_each.*Did you mean module.stack\?/s,
    );
  });
});
