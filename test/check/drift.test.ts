// The plans were made by Terraform on moto: see test/slow/drift.test.ts.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { guardsAccess } from '../../src/check/drift/field-kinds.js';
import { driftFindings } from '../../src/check/drift/findings.js';
import { ranked } from '../../src/check/finding-list.js';
import { NO_RULES } from '../../src/estate/rules/model.js';
import { REPO } from '../support/index.js';
import { DRIFT_ON_MOTO } from './drift-on-moto.js';
import { brief, stateOf } from './subjects.js';

const fixture = (name: string) =>
  JSON.parse(fs.readFileSync(path.join(REPO, `test/fixtures/drift/${name}.json`), 'utf8'));
type Plan = ReturnType<typeof fixture>;

/** `edit` gets the change of an address in the refresh, in the plan, and in the plan with no refresh. */
function findingsAfter(
  address = '',
  edit = (_drift: Plan, _planned: Plan, _byCode: Plan) => {},
  rules = NO_RULES.check,
) {
  const [refreshed, unrefreshed] = [fixture('refreshed'), fixture('unrefreshed')];
  const changeIn = (entries: Plan[]) => entries.find((entry) => entry.address === address)?.change;
  edit(
    changeIn(refreshed.resource_drift),
    changeIn(refreshed.resource_changes),
    changeIn(unrefreshed.resource_changes),
  );
  const findings = ranked(driftFindings({ refreshed, unrefreshed, state: stateOf([]), rules }), rules);
  return findings.filter(({ where }) => address === '' || where === address);
}

test('tells three kinds of drift, noise and pending changes apart, and shows no value', () => {
  const findings = findingsAfter();
  expect(findings).toMatchObject(DRIFT_ON_MOTO);
  expect(JSON.stringify(findings)).not.toMatch(/SECRET|0\.0\.0\.0/);
});

test('a rule added by hand beside managed ones is critical, though no apply would remove it', () => {
  const findings = findingsAfter('aws_security_group.db', (drift) =>
    drift.after.ingress[0].cidr_blocks.push('0.0.0.0/0'),
  );
  expect(findings).toMatchObject([{ severity: 'critical', message: expect.stringContaining('would leave it so') }]);
});

test('a policy added to a role by hand is critical', () => {
  const findings = findingsAfter('aws_iam_role.app', (drift) => drift.after.inline_policy.push({ name: 'backdoor' }));
  expect(brief(findings)).toEqual(['critical drift-changed aws_iam_role.app']);
});

test('drift that forces a replacement is high', () => {
  const findings = findingsAfter('aws_ssm_parameter.token', (_, planned) =>
    planned.actions.splice(0, 1, 'delete', 'create'),
  );
  expect(brief(findings)).toEqual(['high drift-changed aws_ssm_parameter.token']);
});

test('ignore_changes silences the noise', () => {
  const findings = findingsAfter('aws_autoscaling_group.app', (_, planned) => planned.actions.splice(0, 1, 'no-op'));
  expect(findings).toEqual([]);
});

test('noise does not hide a real change beside it, and a nested field gets its whole path', () => {
  const findings = findingsAfter('aws_autoscaling_group.app', (drift, planned) => {
    const changed = { max_size: 9, scaling_config: [{ desired_size: 4 }] };
    for (const real of [drift.after, planned.before]) Object.assign(real, changed);
    for (const wanted of [drift.before, planned.after]) wanted.scaling_config = [{ desired_size: 2 }];
  });
  expect(findings).toMatchObject([
    { severity: 'medium', details: ['max_size'] },
    {
      severity: 'info',
      details: ['lifecycle { ignore_changes = [desired_capacity, scaling_config[0].desired_size] }'],
    },
  ]);
});

test('an object with both drift and a change in the code gets a finding for each', () => {
  const findings = findingsAfter('aws_security_group.web', (_, planned, byCode) => {
    byCode.actions = ['update'];
    for (const { after } of [planned, byCode]) after.tags = { Team: 'web' };
  });
  expect(findings).toMatchObject([
    { code: 'drift-changed', details: ['ingress (1 added, 0 removed)'] },
    { code: 'pending-change', details: ['tags.Team'] },
  ]);
});

test('the keys of a sensitive map are not shown', () => {
  const [finding] = findingsAfter('aws_launch_template.app', (drift) => {
    drift.after.tags = { 'alice-the-spy': 'x' };
    drift.after_sensitive.tags = true;
  });
  expect(finding).toMatchObject({ severity: 'low', details: ['tags (sensitive)'] });
});

test('rules turn fields into noise', () => {
  const rules = { severities: [], ignore: [{ match: 'aws_ssm_*', fields: ['value', 'ver*'] }] };
  expect(brief(findingsAfter('aws_ssm_parameter.token', undefined, rules))).toEqual([
    'info drift-noise aws_ssm_parameter.token',
  ]);
});

test('which types guard access', () => {
  const guards =
    `aws_vpc_security_group_ingress_rule aws_iam_policy aws_s3_bucket_policy aws_network_acl aws_wafv2_web_acl
    google_compute_firewall google_project_iam_member azurerm_network_security_rule azurerm_role_assignment
    kubernetes_cluster_role_binding_v1 hcloud_firewall`.split(/\s+/);
  const others =
    'aws_instance aws_autoscaling_policy aws_ecr_lifecycle_policy aws_s3_bucket google_compute_resource_policy'.split(
      ' ',
    );
  expect([...guards, ...others].filter(guardsAccess)).toEqual(guards);
});
