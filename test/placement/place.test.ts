import { describe, expect, test } from 'vitest';
import { unitsInOrder } from '../../src/estate/graph/unit-graph.js';
import { place } from '../../src/placement/place.js';
import { dice, everyAssignment, isAcyclic } from './brute-force.js';
import { contents, estateOf, pins, rulesOf, STACK } from './estates.js';

const placed = async (sketches, rules = pins()) => contents(await place(estateOf(sketches), rules));

describe('by layer', () => {
  test('a small stack gets the four layers, each unit with its reason', async () => {
    const placement = await place(estateOf(STACK), pins());
    expect(placement.components).toEqual(['network', 'database', 'compute', 'monitoring']);
    expect(
      [...placement.units].map(([address, { component, reason }]) => `${address} ${component}: ${reason}`),
    ).toEqual([
      'aws_vpc.main network: anchor of network',
      'aws_subnet.private network: anchor of network',
      'random_password.master database: read by aws_db_instance.main',
      'aws_db_instance.main database: anchor of database',
      'aws_iam_role.task compute: an identity of aws_instance.web',
      'aws_iam_role_policy.task compute: attached to aws_iam_role.task',
      'aws_instance.web compute: anchor of compute',
      'aws_cloudwatch_metric_alarm.cpu monitoring: anchor of monitoring',
    ]);
    expect(placement).toMatchObject({ cost: 5, lowerBound: 5, optimal: true, notices: [] });
    expect(placement.byType).toEqual({ crossEdges: 6, cycles: [['database', 'compute']] });
  });

  test('one anchor leaves to break a cycle, though moving two would cut less', async () => {
    const placement = await place(
      estateOf({
        'aws_instance.a': [],
        'aws_instance.b': [],
        'aws_cloudwatch_metric_alarm.a': ['aws_instance.a'],
        'aws_cloudwatch_metric_alarm.b': ['aws_instance.b'],
        'aws_cloudwatch_metric_alarm.gate': ['aws_instance.a'],
        'aws_ecs_service.x': ['aws_cloudwatch_metric_alarm.gate'],
        'aws_ecs_service.y': ['aws_cloudwatch_metric_alarm.gate'],
      }),
      pins(),
    );
    expect(contents(placement).monitoring).toEqual(['aws_cloudwatch_metric_alarm.a', 'aws_cloudwatch_metric_alarm.b']);
    expect(placement.units.get('aws_cloudwatch_metric_alarm.gate').reason).toBe('left monitoring to break a cycle');
    expect(placement.notices).toMatchObject([{ kind: 'anchor-moved', where: 'main.tf:5', component: 'compute' }]);
    expect(placement.notices[0].message).toContain('main.tf:6: aws_ecs_service.x (compute) reads');
    expect(placement).toMatchObject({ cost: 2, optimal: true });
  });

  test('a secret outweighs three plain edges', async () => {
    const readers = Object.fromEntries([1, 2, 3].map((n) => [`aws_instance.i${n}`, ['aws_ssm_parameter.x']]));
    const sketch = (mark) => ({
      'aws_db_instance.main': [],
      'aws_ssm_parameter.x': [`${mark}aws_db_instance.main`],
      ...readers,
    });
    expect((await placed(sketch('!'))).database).toContain('aws_ssm_parameter.x');
    expect((await placed(sketch(''))).compute).toContain('aws_ssm_parameter.x');
  });

  test('a rule stays with the group it belongs to, not the one it names as a source', async () => {
    const found = await placed(
      {
        'aws_security_group.a': [],
        'aws_security_group.b': [],
        'aws_security_group.c': [],
        'aws_security_group_rule.in': [
          'source_security_group_id=aws_security_group.a',
          'security_group_id=aws_security_group.b',
        ],
      },
      pins('*.a=first', '*.b=second', '*.c=third'),
    );
    expect(found.second).toEqual(['aws_security_group.b', 'aws_security_group_rule.in']);
  });

  test('alarms do not draw in what they watch, but keep their topic', async () => {
    const alarms = Array.from({ length: 9 }, (_, n) => [
      `aws_cloudwatch_metric_alarm.a${n}`,
      ['aws_sqs_queue.jobs', 'aws_sns_topic.ops'],
    ]);
    const found = await placed({
      'aws_lambda_function.f': [],
      'aws_sqs_queue.jobs': [],
      'aws_sns_topic.ops': [],
      ...Object.fromEntries(alarms),
    });
    expect(found.compute).toEqual(['aws_lambda_function.f', 'aws_sqs_queue.jobs']);
    expect(found.monitoring).toContain('aws_sns_topic.ops');
  });

  test('a log group alone makes no monitoring component', async () => {
    const found = await placed({
      'aws_vpc.main': [],
      'aws_cloudwatch_log_group.x': [],
      'aws_lambda_function.f': ['aws_vpc.main', 'aws_cloudwatch_log_group.x'],
    });
    expect(Object.keys(found)).toEqual(['network', 'compute']);
  });

  test('foundations, and groups tied to nothing, go to shared', async () => {
    const found = await placed({
      'azurerm_resource_group.main': [],
      'azurerm_virtual_network.main': ['azurerm_resource_group.main'],
      'azurerm_linux_web_app.main': ['azurerm_resource_group.main'],
      'random_id.x': [],
      'local_file.x': ['random_id.x'],
    });
    expect(found.shared).toEqual(['azurerm_resource_group.main', 'random_id.x', 'local_file.x']);
  });

  test('a module call is judged by what it holds, or else by its source or name', async () => {
    const alarms = Array(8).fill('aws_cloudwatch_metric_alarm');
    expect(
      await placed({
        'module.a': {
          holds: [
            'aws_vpc',
            'aws_subnet',
            'aws_route_table',
            'aws_nat_gateway',
            'aws_internet_gateway',
            'aws_instance',
          ],
        },
        'module.b': { holds: ['aws_db_instance', 'aws_lambda_function', ...alarms] },
        'module.c': { source: 'git::https://vault.example.com/infra/terraform-aws-eks.git?ref=db-fix' },
        'module.alerts': { source: './x' },
      }),
    ).toEqual({ network: ['module.a'], database: ['module.b'], compute: ['module.c'], monitoring: ['module.alerts'] });
  });

  test('a module is not monitoring for an alarm on its record, nor storage for the logs of its balancer', async () => {
    const found = await placed({
      ...STACK,
      'module.a': { holds: ['aws_route53_record', 'aws_cloudwatch_metric_alarm'], reads: ['aws_vpc.main'] },
      'module.b': { holds: ['aws_lb', 'aws_lb_listener', 'aws_s3_bucket'], reads: ['aws_vpc.main'] },
    });
    expect(found.network).toContain('module.a');
    expect(found.compute).toContain('module.b');
  });

  test('an attachment stays with the unread module that fills its parent argument', async () => {
    const { units } = await place(
      estateOf({
        ...STACK,
        'module.files': { source: 'acme/s3-bucket/aws' },
        'aws_s3_bucket_policy.files': ['bucket=module.files', 'aws_instance.web', 'aws_iam_role.task'],
      }),
      pins(),
    );
    expect(units.get('aws_s3_bucket_policy.files')).toMatchObject({
      component: units.get('module.files').component,
      reason: 'attached to module.files',
    });
  });

  describe('when a database and the service that reads it are also tied the other way', () => {
    const looped = {
      'azurerm_redis_cache.main': [],
      'azurerm_container_app.web': ['azurerm_redis_cache.main'],
      'azurerm_redis_firewall_rule.web': ['redis_cache_name=azurerm_redis_cache.main', 'azurerm_container_app.web'],
    };

    test('the rule between them leaves its parent, and the notice names the reference', async () => {
      const placement = await place(estateOf(looped), pins());
      expect(contents(placement).database).toEqual(['azurerm_redis_cache.main']);
      expect(placement.units.get('azurerm_redis_firewall_rule.web').reason).toBe(
        'left its parent: it also reads azurerm_container_app.web',
      );
      expect(placement.notices).toMatchObject([{ where: 'main.tf:3', remedy: expect.stringContaining('together') }]);
    });

    test('together keeps the rule with its parent, and the database is the last anchor to leave', async () => {
      const estate = estateOf({ ...looped, 'azurerm_container_app.other': ['azurerm_redis_cache.main'] });
      const yaml = 'together: [[azurerm_redis_firewall_rule.web, azurerm_redis_cache.main]]';
      expect(contents(await place(estate, rulesOf(yaml))).database).toEqual(Object.keys(looped));
    });
  });

  test('a layer whose only anchor had to leave is not kept for a bucket', async () => {
    const placement = await place(
      estateOf({
        'aws_instance.a': [],
        'aws_instance.b': [],
        'aws_db_instance.main': ['aws_instance.a', 'aws_instance.b'],
        'aws_instance.c': ['aws_db_instance.main'],
        'aws_instance.d': ['aws_db_instance.main', 'aws_s3_bucket.files'],
        'aws_s3_bucket.files': [],
        'aws_cloudwatch_metric_alarm.cpu': ['aws_instance.a'],
      }),
      pins(),
    );
    expect(placement.components).toEqual(['compute', 'monitoring']);
  });

  test('where types say nothing, names lead', async () => {
    expect(
      await placed({
        'terraform_data.vpc': [],
        'null_resource.app_subnets': ['terraform_data.vpc'],
        'random_password.db': [],
        'terraform_data.ordersDb': ['null_resource.app_subnets', '!random_password.db'],
        'random_pet.app': ['terraform_data.vpc', 'terraform_data.ordersDb'],
        'terraform_data.db_alarm': ['terraform_data.ordersDb'],
      }),
    ).toEqual({
      network: ['terraform_data.vpc', 'null_resource.app_subnets'],
      database: ['random_password.db', 'terraform_data.ordersDb'],
      compute: ['random_pet.app'],
      monitoring: ['terraform_data.db_alarm'],
    });
  });

  test('--components brings finer categories, and rules rename, merge and override them', async () => {
    const sketch = { ...STACK, 'aws_route53_zone.main': [], 'aws_s3_bucket.files': [], 'acme_widget.x': [] };
    const finer = await placed(sketch, rulesOf('', { components: 'network,dns,storage,compute' }));
    expect(Object.keys(finer)).toEqual(['shared', 'network', 'dns', 'storage', 'compute']);
    const yaml =
      'components: {core: {categories: [network, database]}}\ncatalog: {acme_*: {role: anchor, category: widgets}}';
    const merged = await placed(sketch, rulesOf(yaml));
    expect(merged.core).toEqual(
      expect.arrayContaining(['aws_vpc.main', 'aws_db_instance.main', 'aws_route53_zone.main']),
    );
    expect(merged.widgets).toEqual(['acme_widget.x']);
  });

  test('a single component comes with a warning, and an empty root with none', async () => {
    const { notices } = await place(estateOf({ 'terraform_data.a': [], 'terraform_data.b': [] }), pins());
    expect(notices).toMatchObject([{ level: 'warning', message: 'Everything lands in shared, so nothing is split.' }]);
    expect(notices[0].remedy).toContain('--by cluster');
    expect(await place(estateOf({}), pins())).toMatchObject({ components: [], notices: [], optimal: true });
  });
});

describe('pins', () => {
  test('they may put the layers in any order', async () => {
    const found = await placed(
      { 'terraform_data.a': [], 'terraform_data.b': ['terraform_data.a'] },
      pins('*.a=compute', '*.b=network'),
    );
    expect(Object.keys(found)).toEqual(['compute', 'network']);
  });

  test('an address beats a glob, a narrower glob a wider one, and --pin the file', async () => {
    const yaml = 'components: {filed: {units: [aws_instance.web]}}';
    const found = await placed(
      STACK,
      rulesOf(yaml, { pin: ['*=rest', 'aws_*.main=base', 'aws_subnet.private=base', 'random_*=base'] }),
    );
    expect(Object.keys(found)).toEqual(['base', 'rest']);
    expect(found.base).toEqual([
      'aws_vpc.main',
      'aws_subnet.private',
      'random_password.master',
      'aws_db_instance.main',
    ]);
  });

  test('a pin that respells a layer takes the layer with it', async () => {
    expect((await placed(STACK, pins('aws_vpc.main=Network'))).Network).toEqual(['aws_vpc.main', 'aws_subnet.private']);
  });

  test('files and tags choose units', async () => {
    const sketch = { 'null_resource.a': { file: 'x/one.tf' }, 'null_resource.b': { tags: { team: 'red' } } };
    const yaml = 'components: {one: {files: ["*one.tf"]}, red: {tags: {team: red}}}';
    expect(await placed(sketch, rulesOf(yaml))).toEqual({ one: ['null_resource.a'], red: ['null_resource.b'] });
  });

  test('on seeded random graphs the cross-edges equal the least over all acyclic placements', async () => {
    let solved = 0;
    for (let seed = 0; seed < 120; seed++) {
      const { below, chance } = dice(seed);
      const name = (node) => `terraform_data.n${node}`;
      const links = Array.from({ length: 8 }).flatMap((_, from) =>
        Array.from({ length: from }).flatMap((_, to) => (chance(0.35) ? [{ from, to }] : [])),
      );
      const pinned = new Map([0, 1, 2, below(3)].map((part) => [below(8), part]));
      const parts = [...new Set(pinned.values())];
      let least = Infinity;
      for (const choice of everyAssignment(8, parts.length)) {
        if ([...pinned].some(([node, part]) => parts[choice[node]] !== part) || !isAcyclic(links, choice)) continue;
        least = Math.min(least, links.filter(({ from, to }) => choice[from] !== choice[to]).length);
      }
      const sketch = Array.from({ length: 8 }, (_, node) => [
        name(node),
        links.filter(({ from }) => from === node).map(({ to }) => name(to)),
      ]);
      const placing = place(
        estateOf(Object.fromEntries(sketch)),
        pins(...[...pinned].map(([node, part]) => `${name(node)}=p${part}`)),
      );
      if (least === Infinity) {
        await expect(placing, `seed ${seed}`).rejects.toThrow('in a cycle');
        continue;
      }
      const { units, components, optimal } = await placing;
      const rank = (node) => components.indexOf(units.get(name(node)).component);
      expect(links.every(({ from, to }) => rank(from) >= rank(to))).toBe(true);
      expect([links.filter(({ from, to }) => rank(from) !== rank(to)).length, optimal], `seed ${seed}`).toEqual([
        least,
        true,
      ]);
      solved++;
    }
    expect(solved).toBeGreaterThan(80);
    expect(solved).toBeLessThan(120);
  });
});

describe('together, apart and maxInstances', () => {
  test('ties and together hold against the anchors', async () => {
    const tied = await place(
      estateOf(STACK, [['aws_instance.web', 'aws_cloudwatch_metric_alarm.cpu']]),
      pins('aws_instance.web=app'),
    );
    expect(tied.units.get('aws_cloudwatch_metric_alarm.cpu')).toEqual({
      component: 'app',
      reason: 'cannot be parted from aws_instance.web',
    });
    const { units } = await place(estateOf(STACK), rulesOf('together: [[aws_subnet.*, aws_db_instance.main]]'));
    expect(units.get('aws_subnet.private').component).toBe(units.get('aws_db_instance.main').component);
  });

  test('apart moves a free unit, but gives a second database a root of its own', async () => {
    const moved = await placed(STACK, rulesOf('apart: [[random_password.master, aws_db_instance.main]]'));
    expect(moved.network).toContain('random_password.master');

    const sketch = {
      ...STACK,
      'random_password.other': [],
      'aws_db_instance.other': ['!random_password.other', 'aws_subnet.private'],
    };
    const divided = await placed(sketch, rulesOf('apart: [[aws_db_instance.main, aws_db_instance.other]]'));
    expect([divided.database, divided['database-2']].sort()).toEqual([
      ['random_password.master', 'aws_db_instance.main'],
      ['random_password.other', 'aws_db_instance.other'],
    ]);
  });

  test('a component over its limit is divided between its services, and pinned units keep its name', async () => {
    const services = [0, 1, 2, 3, 4, 5].flatMap((n) => [
      [`aws_ecs_task_definition.s${n}`, { instances: 5 }],
      [`aws_ecs_service.s${n}`, { instances: 5, reads: [`aws_ecs_task_definition.s${n}`, 'aws_vpc.main'] }],
    ]);
    const estate = estateOf({ 'aws_vpc.main': [], ...Object.fromEntries(services) });
    const placement = await place(estate, rulesOf('maxInstances: 20', { pin: ['aws_ecs_service.s4=compute'] }));
    expect(Object.entries(contents(placement)).map(([name, units]) => `${name} ${units.length}`)).toEqual([
      'network 1',
      'compute 4',
      'compute-2 4',
      'compute-3 4',
    ]);
    expect(placement.units.get('aws_ecs_service.s4').component).toBe('compute');
    expect(placement.cost).toBe(6);
  });

  test('on seeded random estates every rule holds, or the rules are refused', async () => {
    const types = [
      'aws_vpc',
      'aws_db_instance',
      'aws_instance',
      'aws_cloudwatch_metric_alarm',
      'aws_s3_bucket',
      'aws_s3_bucket_policy',
      'random_id',
    ];
    let held = 0;
    for (let seed = 0; seed < 60; seed++) {
      const { below, chance } = dice(seed);
      const names = Array.from({ length: 24 }, (_, n) => `${types[below(types.length)]}.n${n}`);
      const sketch = names.map((name, n) => [
        name,
        { instances: below(4), file: `f${below(12)}.tf`, reads: names.slice(0, n).filter(() => chance(0.09)) },
      ]);
      const estate = estateOf(Object.fromEntries(sketch));
      const [a, b, c, d, e, f] = Array.from({ length: 6 }, () => names[below(24)]);
      const yaml = `maxInstances: 12\ntogether: [[${a}, ${b}]]\napart: [[${c}, ${d}, ${e}]]`;
      const rules = rulesOf(yaml, { pin: [`${f}=compute`], by: ['layer', 'file', 'cluster', 'service'][seed % 4] });
      const placement = await place(estate, rules).catch((error) => {
        if (!error.diagnostics) throw error;
      });
      if (!placement) continue;
      const rank = (address) => placement.components.indexOf(placement.units.get(address).component);
      const loads = placement.components.map((_, index) =>
        estate.units.reduce((load, unit) => load + (rank(unit.address) === index ? unit.instances : 0), 0),
      );
      expect(
        estate.edges.every(({ from, to }) => rank(from) >= rank(to)),
        `seed ${seed}`,
      ).toBe(true);
      expect(
        [rank(a) === rank(b), new Set([c, d, e].map(rank)).size, placement.units.get(f).component],
        `seed ${seed}`,
      ).toEqual([true, 3, 'compute']);
      expect(Math.max(...loads), `seed ${seed}`).toBeLessThanOrEqual(12);
      expect(placement.lowerBound).toBeLessThanOrEqual(placement.cost);
      held++;
    }
    expect(held).toBeGreaterThan(40);
  });
});

test('units come dependencies first, with module calls that feed each other side by side', () => {
  const estate = estateOf({
    'x.last': ['module.a'],
    'module.a': ['module.b'],
    'module.b': ['module.a', 'x.first'],
    'x.first': [],
  });
  expect(unitsInOrder(estate)).toEqual(['x.first', 'module.a', 'module.b', 'x.last']);
});
