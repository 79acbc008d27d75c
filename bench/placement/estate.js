import { seededRandom } from '../../dist/placement/solver/random.js';

/**
 * A seeded AWS estate of about `size` units: networks, keys and topics that many read, and services with their
 * groups, roles, stores and alarms. `tangle` is the mean number of other services whose security group, queue or
 * bucket a service reads. Above 1, some deployments also read their alarms, so that anchors have to move.
 */
export function generateEstate(size, seed, tangle) {
  const random = seededRandom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const units = [];
  const edges = [];
  const add = (type, name, reads = [], team = undefined) => {
    const address = `${type}.${name}`;
    const place = { file: `${team ?? 'platform'}.tf`, line: units.length + 1 };
    const instances = random() < 0.25 ? 2 + Math.floor(random() * 8) : 1;
    const tag = (key) => (key === 'team' ? team : undefined);
    units.push({ address, kind: 'resource', types: new Map([[type, 1]]), instances, place, tag });
    for (const [index, to] of [...new Set(reads.filter(Boolean))].entries()) {
      const argument = index === 0 && type.endsWith('_rule') ? 'security_group_id' : '';
      const readings = [{ value: `${to}.id`, argument, place }];
      edges.push({ from: address, to, secret: to.startsWith('random_password'), orderOnly: false, readings });
    }
    return address;
  };

  const zone = add('aws_route53_zone', 'main');
  const platforms = Array.from({ length: Math.ceil(size / 1000) }, (_, index) => {
    const name = `p${index}`;
    const vpc = add('aws_vpc', name);
    const [open, closed] = ['public', 'private'].map((tier) => add('aws_subnet', `${name}_${tier}`, [vpc]));
    const routes = add('aws_route_table', name, [vpc, add('aws_nat_gateway', name, [open, add('aws_eip', name)])]);
    add('aws_route_table_association', name, [routes, closed]);
    const key = add('aws_kms_key', name);
    const edgeGroup = add('aws_security_group', name, [vpc]);
    const balancer = add('aws_lb', name, [open, edgeGroup, add('aws_s3_bucket', `${name}_logs`, [key])]);
    const listener = add('aws_lb_listener', name, [balancer]);
    const [topic, policy] = [add('aws_sns_topic', name, [key]), add('aws_iam_policy', name, [key])];
    return { vpc, closed, key, edgeGroup, balancer, listener, topic, policy, cluster: add('aws_ecs_cluster', name) };
  });

  const services = [];
  while (units.length < size - 20) {
    const name = `s${services.length}`;
    const team = `team${Math.floor(services.length / 12)}`;
    const own = (type, reads, suffix = '') => add(type, name + suffix, reads, team);
    const { vpc, closed, key, edgeGroup, balancer, listener, topic, policy, cluster } = pick(platforms);
    const peers = Array.from({ length: Math.floor(random() * (2 * tangle + 1)) }, () =>
      pick(random() < 0.7 ? services.slice(-12) : services),
    ).filter(Boolean);
    const group = own('aws_security_group', [vpc]);
    own('aws_security_group_rule', [group, edgeGroup]);
    for (const [index, peer] of peers.entries()) own('aws_security_group_rule', [group, peer.group], `_${index}`);
    const bucket = random() < 0.5 && own('aws_s3_bucket', [key]);
    if (bucket) own('aws_s3_bucket_versioning', [bucket]);
    const queue = random() < 0.5 && own('aws_sqs_queue', [key]);
    let [database, secret] = [];
    if (random() < 0.5) {
      const password = own('random_password');
      const guard = own('aws_security_group', [vpc, group], '_store');
      database = own('aws_db_instance', [password, guard, key, own('aws_db_subnet_group', [closed])]);
      secret = own('aws_secretsmanager_secret', [key]);
      own('aws_secretsmanager_secret_version', [secret, password, database]);
      own('aws_cloudwatch_metric_alarm', [database, topic], '_store');
    }
    const shared = peers.flatMap((peer) => [peer.queue, peer.bucket]);
    const logs = own('aws_cloudwatch_log_group', [key]);
    const role = own('aws_iam_role');
    own('aws_iam_role_policy', [role, bucket, queue, secret, logs, ...shared]);
    own('aws_iam_role_policy_attachment', [role, policy]);
    const target = own('aws_lb_target_group', [vpc]);
    own('aws_lb_listener_rule', [listener, target]);
    const task = own('aws_ecs_task_definition', [role, logs, secret, database, queue, bucket, ...shared]);
    const alarm = own('aws_cloudwatch_metric_alarm', [target, balancer, topic], '_errors');
    const rollsBack = tangle > 1 && random() < 0.05;
    const service = own('aws_ecs_service', [cluster, task, closed, group, target, rollsBack && alarm]);
    own('aws_cloudwatch_metric_alarm', [service, cluster, topic], '_load');
    if (queue) own('aws_cloudwatch_metric_alarm', [queue, topic], '_backlog');
    own('aws_route53_record', [zone, balancer]);
    services.push({ group, queue, bucket });
  }
  return { units, edges, ties: [], notices: [] };
}
