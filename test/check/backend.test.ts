import { describe, expect, test } from 'vitest';
import { backendBlock, brief, findingsOfCode, resource, stateOf } from './subjects.js';

const S3 = ['bucket = "states"', 'key = "prod.tfstate"'];
const SOUND = backendBlock('s3', ...S3, 'encrypt = true', 'use_lockfile = true');
const codes = (entries: readonly { code: string }[]) =>
  entries.map(({ code }) => code).filter((code) => code !== 'live');

test.each([
  ['no backend', 'locals {}', ['backend-local'], []],
  ['a sound s3', SOUND, [], ['state-store']],
  ['a bare s3', backendBlock('s3', ...S3), ['backend-no-locking', 'backend-no-encryption'], ['state-store']],
  [
    'DynamoDB',
    backendBlock('s3', ...S3, 'encrypt = "true"', 'dynamodb_table = "t"'),
    ['backend-dynamodb-table'],
    ['state-store'],
  ],
  ['a partial s3', backendBlock('s3'), [], ['backend', 'state-store']],
  ['gcs', backendBlock('gcs', 'bucket = "b"', 'credentials = "key.json"'), [], ['state-store']],
  [
    'http with no lock',
    backendBlock('http', 'address = "https://x"'),
    ['backend-no-locking'],
    ['backend-encryption', 'state-store'],
  ],
  [
    'consul with no lock',
    backendBlock('consul', 'path = "p"', 'lock = false'),
    ['backend-no-locking'],
    ['backend-encryption', 'state-store'],
  ],
  [
    'pg with no password',
    backendBlock('pg', 'conn_str = "postgres://me@db/x"'),
    [],
    ['backend-encryption', 'state-store'],
  ],
  ['an unknown type', backendBlock('swift'), [], ['backend', 'state-store']],
])('%s', (_, code, findings, notChecked) => {
  const result = findingsOfCode(code);
  expect([codes(result.findings), codes(result.notChecked)]).toEqual([findings, notChecked]);
});

test.each([
  [backendBlock('azurerm', 'access_key = "hunter2"'), 'critical', 3],
  [backendBlock('pg', 'conn_str = "postgres://me:hunter2@db/x"'), 'critical', 3],
  [backendBlock('pg', 'conn_str = "postgres://me:hunter2@${var.host}/x"'), 'critical', 3],
  ['provider "helm" {\n exec {\n args = ["--client-secret", "hunter2", var.id]\n }\n}', 'critical', 3],
  [backendBlock('gcs', 'bucket = "b"', 'encryption_key = "hunter2"'), 'critical', 4],
  ['provider "aws" {\n region = "x"\n secret_key = "hunter2"\n}', 'critical', 3],
  ['provider "helm" {\n kubernetes {\n token = "hunter2"\n }\n}', 'critical', 3],
  ['data "terraform_remote_state" "a" {\n config = { key = var.key, sas_token = "hunter2" }\n}', 'critical', 2],
  ['variable "pin" {\n sensitive = true\n default = "hunter2"\n}', 'high', 3],
])('credentials in %j', (code, severity, line) => {
  const result = findingsOfCode(code);
  expect(brief(result.findings)).toContain(`${severity} credentials-in-code main.tf:${line}`);
  expect(JSON.stringify(result)).not.toContain('hunter2');
});

test('credentials that come from a variable are not in the code', () => {
  const code = 'variable "key" {\n sensitive = true\n default = null\n}\nprovider "aws" {\n secret_key = var.key\n}';
  const computed = 'provider "helm" {\n url = "https://me:${var.key}@h"\n args = ["--token", var.key]\n}';
  expect(codes(findingsOfCode(`${code}\n${computed}`).findings)).toEqual(['backend-local']);
});

describe('the state bucket', () => {
  const bucket = (attributes = {}) => resource('aws_s3_bucket.state', { bucket: 'states', ...attributes });
  const versioning = (status: string) =>
    resource('aws_s3_bucket_versioning.state', { bucket: 'states', versioning_configuration: [{ status }] });
  const judged = (body: string, ...resources: object[]) =>
    brief(
      findingsOfCode(`${SOUND}resource "aws_s3_bucket" "state" {\n${body}\n}`, { state: stateOf(resources) }).findings,
    );
  const SELF_MANAGED = 'medium backend-self-managed aws_s3_bucket.state';

  test('unprotected', () => {
    expect(
      judged('', bucket({ force_destroy: true, versioning: [{ enabled: true }] }), versioning('Suspended')),
    ).toEqual([
      'high bucket-no-deletion-protection aws_s3_bucket.state',
      'high bucket-no-versioning aws_s3_bucket.state',
      SELF_MANAGED,
    ]);
  });

  test('protected by the code or by a policy', () => {
    expect(judged('lifecycle {\n prevent_destroy = true\n}', bucket(), versioning('Enabled'))).toEqual([SELF_MANAGED]);
    const policy = JSON.stringify({ Statement: [{ Effect: 'Deny', Action: 's3:DeleteBucket' }] });
    expect(judged('', bucket({ policy }), versioning('Enabled'))).toEqual([SELF_MANAGED]);
  });

  test('another bucket is not judged', () => {
    expect(judged('', bucket({ bucket: 'logs' }))).toEqual([]);
  });
});

test('tainted and deposed objects', () => {
  const state = stateOf([resource('a_b.c', {}, { status: 'tainted' }), resource('a_b.d', {}, { deposed: '00000001' })]);
  expect(brief(findingsOfCode(SOUND, { state }).findings)).toEqual([
    'high object-deposed a_b.d',
    'high object-tainted a_b.c',
  ]);
});
