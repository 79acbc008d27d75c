import { expect, test } from 'vitest';
import { builtInEntries, catalogWith } from '../../src/terraform/catalog/catalog.js';
import { globMatcher } from '../../src/terraform/catalog/glob.js';

const catalog = catalogWith([]);

test.each([
  ['aws_vpc', 'anchor', 'network'],
  ['aws_db_subnet_group', 'leaning', 'database'],
  ['aws_s3_bucket', 'anchor', 'storage'],
  ['aws_s3_bucket_policy', 'attachment', undefined],
  ['aws_vpc_security_group_ingress_rule', 'attachment', undefined],
  ['aws_autoscaling_group', 'anchor', 'compute'],
  ['aws_a_future_database', 'leaning', 'database'],
  ['azurerm_resource_group', 'foundation', undefined],
  ['azurerm_virtual_machine_scale_set', 'anchor', 'compute'],
  ['azurerm_virtual_machine_extension', 'attachment', undefined],
  ['azurerm_monitor_metric_alert', 'anchor', 'monitoring'],
  ['google_project_service', 'foundation', undefined],
  ['google_compute_subnetwork', 'anchor', 'network'],
  ['google_sql_user', 'attachment', undefined],
  ['kubernetes_deployment_v1', 'anchor', 'compute'],
  ['helm_release', 'anchor', 'compute'],
  ['datadog_monitor', 'anchor', 'monitoring'],
  ['grafana_dashboard', 'anchor', 'monitoring'],
  ['pagerduty_service', 'anchor', 'monitoring'],
  ['newrelic_nrql_alert_condition', 'attachment', undefined],
  ['random_password', 'free', undefined],
  ['digitalocean_database_cluster', 'anchor', 'database'],
  ['openstack_networking_subnet_v2', 'anchor', 'network'],
  ['openstack_compute_instance_v2', 'anchor', 'compute'],
  ['hcloud_firewall', 'leaning', 'network'],
  ['acme_widget', 'free', undefined],
])('%s is %s of %s', (type, role, category) => {
  expect([catalog(type).role, catalog(type).category]).toEqual([role, category]);
});

test('no pattern is listed twice', () => {
  const patterns = builtInEntries().map(({ pattern }) => pattern);
  expect(patterns.filter((pattern, index) => patterns.indexOf(pattern) !== index)).toEqual([]);
});

test('an override beats the catalog, and the longer of two overrides wins', () => {
  const own = catalogWith([
    { pattern: 'aws_*', role: 'free' },
    { pattern: 'aws_s3_*', role: 'foundation' },
  ]);
  expect([own('aws_vpc').role, own('aws_s3_bucket').role]).toEqual(['free', 'foundation']);
});

test.each([
  ['a*c', 'a.b.c', true],
  ['a.c', 'abc', false],
  ['ab*bc', 'abc', false],
  ['*b*b*', 'ab', false],
  ['x[0]*', 'x[0]', true],
  [`${'*a'.repeat(40)}*b`, `${'a'.repeat(39)}b`, false],
])('the glob %s on %s is %s', (pattern, text, matches) => {
  expect(globMatcher(pattern)(text)).toBe(matches);
});
