// The two things an estate is made of: platforms, whose resources are hubs, and the services that run on them.
import { Block, countIndex, Expression, eachKey, jsonencode, text } from './scope.js';

const setOf = (keys) => new Expression(`toset(${JSON.stringify(keys).replaceAll(',', ', ')})`, () => keys);
const allow = (Action, Resource) => jsonencode({ Statement: [{ Effect: 'Allow', Action, Resource }] });

/** Returns what a service needs of it. The network's values pass through a local object. */
export function platform(scope, name, { zone, tags }) {
  const add = (type, body, suffix = '') => scope.resource(type, name + suffix, body);
  const vpc = add('aws_vpc', { cidr_block: '10.0.0.0/16', tags });
  const vpc_id = vpc('id');
  const subnets = (kind, octet) =>
    add('aws_subnet', { count: 3, vpc_id, cidr_block: text`10.0.${octet}${countIndex}.0/24`, tags }, `_${kind}`);
  const [outer, inner] = [subnets('public', 1), subnets('private', 2)];
  const address = add('aws_eip', { count: 3, domain: 'vpc', tags });
  const each = (resource) => resource('id', '[count.index]');
  const nat = add('aws_nat_gateway', { count: 3, allocation_id: each(address), subnet_id: each(outer), tags });
  const route = new Block({ cidr_block: '0.0.0.0/0', nat_gateway_id: each(nat) });
  const table = add('aws_route_table', { count: 3, vpc_id, tags, route });
  add('aws_route_table_association', { count: 3, route_table_id: each(table), subnet_id: each(inner) });
  add('aws_internet_gateway', { vpc_id, tags });
  const edge = add('aws_security_group', { name: `${name}-edge`, vpc_id, tags }, '_edge');
  const balancer = add('aws_lb', { name, subnets: outer('id', '[*]'), security_groups: [edge('id')], tags });
  const key = add('aws_kms_key', { enable_key_rotation: true, tags });
  const { [name]: network } = scope.locals({ [name]: { vpc_id, subnet_ids: inner('id', '[*]') } });
  scope.output(`${name}_vpc_id`, vpc_id);
  return {
    ...network,
    tags,
    zone_id: zone('id'),
    edge_group: edge('id'),
    endpoint: balancer('endpoint'),
    key_arn: key('arn'),
    listener: add('aws_lb_listener', { load_balancer_arn: balancer('arn'), port: 443, tags })('arn'),
    cluster: add('aws_ecs_cluster', { name, tags })('id'),
    alerts: add('aws_sns_topic', { name: `${name}-alerts`, kms_master_key_id: key('id'), tags })('arn'),
    db_subnets: add('aws_db_subnet_group', { name, subnet_ids: network.subnet_ids, tags })('id'),
  };
}

function database(add, { name, tags, vpc_id, db_subnets, key_arn }, client) {
  const ingress = new Block({ from_port: 5432, to_port: 5432, protocol: 'tcp', security_groups: [client] });
  const group = add('aws_security_group', { name: text`${name}-db`, vpc_id, tags, ingress }, '_db');
  const password = add('random_password', { length: 32 })('result');
  const instance = add('aws_db_instance', {
    ...{ identifier: name, engine: 'postgres', instance_class: 'db.t3.medium', username: 'app', password },
    ...{ db_subnet_group_name: db_subnets, kms_key_id: key_arn, vpc_security_group_ids: [group('id')], tags },
  });
  const secret = add('aws_secretsmanager_secret', { name, kms_key_id: key_arn, tags });
  const secret_string = text`postgres://app:${password}@${instance('endpoint')}`;
  add('aws_secretsmanager_secret_version', { secret_id: secret('id'), secret_string });
  return { instance, secret: secret('arn') };
}

/** `inputs` are a platform's values, a `name`, and the queue of a `peer`. Returns its own queue. */
export function service(scope, label, inputs, { withDatabase, withBucket, settings, ports }) {
  const { name, tags, vpc_id, key_arn } = inputs;
  const add = (type, body, suffix = '') => scope.resource(type, label + suffix, body);
  const group = add('aws_security_group', { name, vpc_id, tags })('id');
  add('aws_vpc_security_group_ingress_rule', {
    ...{ count: ports, security_group_id: group, referenced_security_group_id: inputs.edge_group },
    ...{ ip_protocol: 'tcp', from_port: text`808${countIndex}`, to_port: text`808${countIndex}` },
  });
  const db = withDatabase ? database(add, inputs, group) : undefined;
  const queue = add('aws_sqs_queue', { name, kms_master_key_id: key_arn, tags });
  const bucket = withBucket ? add('aws_s3_bucket', { bucket: name, tags }) : undefined;
  if (bucket) add('aws_s3_bucket_policy', { bucket: bucket('id'), policy: allow('s3:GetObject', bucket('arn')) });
  const logs = add('aws_cloudwatch_log_group', { name: text`/ecs/${name}`, kms_key_id: key_arn, tags });
  const role = add('aws_iam_role', { name, tags, assume_role_policy: allow('sts:AssumeRole', '*') });
  const used = [queue('arn'), logs('arn'), inputs.peer, db?.secret, bucket?.('arn')].filter(Boolean);
  add('aws_iam_role_policy', { role: role('id'), policy: allow(['sqs:*', 's3:*', 'logs:*'], used) });
  add('aws_ssm_parameter', {
    for_each: setOf(Array.from({ length: settings }, (_, at) => `setting_${at}`)),
    ...{ name: text`/${name}/${eachKey}`, type: 'String', insecure_value: eachKey, tags },
  });
  const environment = { LOGS: logs('id'), QUEUE: queue('id'), ...(db && { DB: db.instance('endpoint') }) };
  const task = add('aws_ecs_task_definition', {
    ...{ family: name, task_role_arn: role('arn'), tags },
    container_definitions: jsonencode([{ name, image: text`${name}:1.4.2`, environment }]),
  });
  const target = add('aws_lb_target_group', { name, port: 8080, protocol: 'HTTP', vpc_id, tags })('arn');
  const action = new Block({ type: 'forward', target_group_arn: target });
  add('aws_lb_listener_rule', { listener_arn: inputs.listener, action });
  const running = add('aws_ecs_service', {
    ...{ name, cluster: inputs.cluster, task_definition: task('arn'), desired_count: 2, tags },
    load_balancer: new Block({ target_group_arn: target, container_name: name, container_port: 8080 }),
    network_configuration: new Block({ subnets: inputs.subnet_ids, security_groups: [group] }),
  });
  add('aws_route53_record', { zone_id: inputs.zone_id, name, type: 'CNAME', ttl: 60, records: [inputs.endpoint] });
  add('aws_cloudwatch_metric_alarm', {
    for_each: setOf(['cpu', 'memory', 'errors', 'latency']),
    ...{ alarm_name: text`${name}-${eachKey}`, metric_name: eachKey, alarm_actions: [inputs.alerts], tags },
    dimensions: { Service: running('id'), ...(db && { Database: db.instance('id') }) },
  });
  return queue('arn');
}
