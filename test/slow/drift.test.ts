// UPDATE_FIXTURES=1 also rewrites the plans in test/fixtures/drift, which the quick tests read.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { checkJson, footprint } from '../check/cli.js';
import { DRIFT_ON_MOTO } from '../check/drift-on-moto.js';
import { engineIn, type Moto, needs, REPO, startMoto, tempDir, writeRoot } from '../support/index.js';

const FIXTURES = path.join(REPO, 'test/fixtures/drift');
const ROTATED = 'SECRET-changed-outside';

async function changeOutside(moto: Moto, idOf: (type: string, name: string) => string) {
  await moto.call('ec2', {
    Action: 'AuthorizeSecurityGroupIngress',
    GroupId: idOf('aws_security_group', 'web'),
    'IpPermissions.1.IpProtocol': 'tcp',
    'IpPermissions.1.FromPort': '22',
    'IpPermissions.1.ToPort': '22',
    'IpPermissions.1.IpRanges.1.CidrIp': '0.0.0.0/0',
  });
  await moto.call('sns', { Action: 'DeleteTopic', TopicArn: idOf('aws_sns_topic', 'events') });
  await moto.call('autoscaling', { Action: 'SetDesiredCapacity', AutoScalingGroupName: 'app', DesiredCapacity: '3' });
  const parameter = { Name: '/app/token', Type: 'SecureString', Value: ROTATED, Overwrite: true };
  await moto.call('ssm', parameter, 'AmazonSSM.PutParameter');
}

async function updateFixtures(root: ReturnType<typeof engineIn>) {
  const saved = path.join(tempDir(), 'plan');
  for (const [name, refresh] of Object.entries({ refreshed: true, unrefreshed: false })) {
    await root.must('plan', '-input=false', `-refresh=${refresh}`, '-var=release=two', `-out=${saved}`);
    // The configuration is a copy of main.tf, and is never read.
    const { configuration, ...plan } = JSON.parse(await root.must('show', '-json', saved));
    fs.writeFileSync(path.join(FIXTURES, `${name}.json`), `${JSON.stringify(plan)}\n`);
  }
}

test.runIf(needs('terraform', 'moto'))('changes made outside, on moto', async () => {
  const moto = await startMoto();
  const directory = writeRoot({ 'main.tf': fs.readFileSync(path.join(FIXTURES, 'main.tf')) });
  const root = engineIn('terraform', directory);
  await root.init();
  await root.apply();
  const { resources } = await root.pull();
  await changeOutside(moto, (type, name) =>
    String(resources.find((r) => r.type === type && r.name === name)?.instances[0].attributes.id),
  );
  if (process.env.UPDATE_FIXTURES) await updateFixtures(root);

  const before = footprint(directory);
  const report = await checkJson(2, [directory, '--drift', '--var', 'release=two']);
  expect(report.findings.filter(({ code }) => /^(drift|pending)-/.test(code))).toMatchObject(DRIFT_ON_MOTO);
  expect(JSON.stringify(report)).not.toContain('SECRET');
  expect(footprint(directory)).toEqual(before);
});
