import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { readLooseFile } from '../../src/check/loose-files.js';
import { addressOf, describeSpot } from '../../src/check/secrets/findings.js';
import { secretsInState } from '../../src/check/secrets/in-state.js';
import { type StaticInputs, staticFindings } from '../../src/check/static.js';
import { NO_RULES } from '../../src/estate/rules/model.js';
import { readState } from '../../src/terraform/state/read.js';
import { REPO } from '../support/index.js';
import { brief, resource, stateOf } from './subjects.js';

const KEY = '-----BEGIN RSA PRIVATE KEY-----\nbm90IGEga2V5\n-----END RSA PRIVATE KEY-----';
const mark = (...names: string[]) => names.map((value) => ({ type: 'get_attr', value }));

function spotsOf(...resources: object[]): string[] {
  return secretsInState(stateOf(resources)).instances.flatMap(({ spots }) => spots.map(describeSpot));
}

function findingsOf(state: StaticInputs['state'], more: Partial<StaticInputs> = {}) {
  return staticFindings({
    state,
    backend: { type: 'local', settings: {}, declared: undefined },
    rules: NO_RULES,
    ...more,
  });
}

describe('with no mark', () => {
  test.each([
    [{ master_password: 'hunter2' }, 'master_password (named like a secret)'],
    [
      { environment: [{ variables: { DB_PASSWORD: 'x' } }] },
      'environment[0].variables.DB_PASSWORD (named like a secret)',
    ],
    [{ env: [{ name: 'stripeApiKey', value: 'abc' }] }, 'env[0].value (named like a secret)'],
    [{ input: { value: { token: 'abc' }, type: ['map', 'string'] } }, 'input.token (named like a secret)'],
    [{ kube_config_raw: 'abc' }, 'kube_config_raw (named like a secret)'],
    [{ content: KEY }, 'content (a private key)'],
    [{ content: btoa(KEY) }, 'content (a private key)'],
    [{ content: btoa(KEY.replaceAll('RSA ', '')) }, 'content (a private key)'],
    [{ content: btoa(KEY.replaceAll('RSA', 'EC')) }, 'content (a private key)'],
    [{ content: btoa(KEY.replaceAll('RSA', 'OPENSSH')) }, 'content (a private key)'],
    [{ url: 'redis://:hunter2@cache:6379' }, 'url (a URL with a password)'],
    [{ tags: { 'a b': `ghp_${'a'.repeat(36)}` } }, 'tags["a b"] (an access token)'],
    [{ user_data: '#!/bin/sh\nexport DB_PASSWORD=hunter2hunter2\n' }, 'user_data (text that sets a password or key)'],
    [
      { containers: '[{"name":"DB_PASSWORD","value":"hunter2hunter2"}]' },
      'containers (text that sets a password or key)',
    ],
  ])('%j is a secret', (attributes, spot) => {
    expect(spotsOf(resource('any_thing.a', attributes))).toEqual([spot]);
  });

  test.each([
    { password: null, token: '', minimum_password_length: 12, manage_master_user_password: true },
    { secret_arn: 'x', secret_id: 'x', kms_key_id: 'x', key: 'x', public_key: 'ssh-ed25519 AAAA me@host' },
    { creation_token: 'terraform-123', http_tokens: 'required', tags: { Secret: 'true' } },
    { secret: 'arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf', credentials: 'key.json' },
    { url: 'https://example.com:8443/users/@me', repository: 'ssh://git@example.com/app.git' },
    { user_data: 'PASSWORD=$(fetch-secret db) psql postgres://app:${PASSWORD}@db' },
    { containers: '[{"name":"DB_PASSWORD","valueFrom":"arn:aws:ssm:::parameter/db"}]' },
    { content: btoa('-----BEGIN CERTIFICATE-----\nabc') },
  ])('%j is none', (attributes) => {
    expect(spotsOf(resource('any_thing.a', attributes))).toEqual([]);
  });

  test('a known attribute is a secret, and so is a copy of it under any name', () => {
    const copy = resource('a_thing.copy', { note: 'correct-horse-battery' }, { dependencies: ['random_password.a'] });
    expect(spotsOf(copy, resource('random_password.a', { result: 'correct-horse-battery' }))).toEqual([
      'result (a known secret attribute)',
      'note (a copy of another secret)',
    ]);
  });
});

test('a mark counts only where there is a value, and hides the keys below it', () => {
  const attributes = { password: null, users: { 'alice-the-spy': { password: 'x' } } };
  const marks = { sensitive_attributes: [mark('password'), mark('users')] };
  expect(spotsOf(resource('a_thing.a', attributes, marks))).toEqual(['users (marked sensitive)']);
});

test('a secret in an instance key or a map key is not shown', () => {
  const url = 'https://me:hunter2@example.com';
  const tainted = { index_key: url, status: 'tainted' };
  const { findings } = findingsOf(stateOf([resource('a_thing.a', { hooks: { [url]: url } }, tainted)]));
  expect(brief(findings)).toEqual([
    'high object-tainted a_thing.a[(hidden key)]',
    'medium secret-in-state a_thing.a[(hidden key)]',
  ]);
  expect(JSON.stringify(findings)).not.toContain('hunter2');
});

test('a plan in JSON that nests without end counts as not read', () => {
  const deep = `${'['.repeat(50_000)}${']'.repeat(50_000)}`;
  const plan = Buffer.from(`{"format_version":"1.2","planned_values":{},"variables":{"a":{"value":${deep}}}}`);
  expect(readLooseFile('plan.json', plan, undefined)).toEqual({ path: 'plan.json', kind: 'plan', secrets: undefined });
});

test('outputs, and copies in remote state', () => {
  const outputs = {
    hidden: { value: 'abc', type: 'string', sensitive: true },
    shown: { value: 'postgres://app:hunter2@db', type: 'string' },
    plain: { value: 'vpc-1', type: 'string' },
  };
  const copies = { value: { hidden: 'abc', shown: outputs.shown.value, plain: 'vpc-1' }, type: ['object', {}] };
  const reader = stateOf([resource('data.terraform_remote_state.db', { outputs: copies })]);
  expect(brief(findingsOf(stateOf([], outputs)).findings)).toEqual([
    'high secret-in-output output.shown',
    'medium secret-in-output output.hidden',
  ]);
  expect(findingsOf(reader).findings).toMatchObject([
    { code: 'secret-in-remote-state', details: ['outputs.shown (a URL with a password)'] },
  ]);
  const knowingTheSource = secretsInState(reader, [stateOf([], outputs)]);
  expect(knowingTheSource.instances[0].spots.map((spot) => spot.path[1])).toEqual(['hidden', 'shown']);
});

test('says which components will hold secrets, and what it cannot place', () => {
  const state = stateOf([
    resource('module.db.random_password.a', { result: 'x' }),
    resource('a_vpc.main', { id: 'vpc' }),
    resource('a_server.web', { id: 'web' }, { dependencies: ['data.a_vault.read'] }),
    resource('a_alarm.cpu', { id: 'cpu' }),
    resource('data.a_vault.read', { token: 'x' }),
    resource('data.a_vault.unread', { token: 'x' }),
  ]);
  const moves = { network: 'a_vpc.main', database: 'module.db', compute: 'a_server.web', monitoring: 'a_alarm.cpu' };
  const plan = {
    monolith: { engine: 'terraform', workspace: 'default' },
    components: Object.entries(moves).map(([name, move]) => ({ name, moves: [move] })),
    secrets: [{ output: 'password', producer: 'database', readers: [], receivers: ['monitoring'] }],
  } as unknown as StaticInputs['plan'];
  const { secretsByComponent, notChecked } = findingsOf(state, { plan });
  expect(secretsByComponent).toEqual([
    { component: 'network', own: 0, received: 0 },
    { component: 'database', own: 2, received: 0 },
    { component: 'compute', own: 1, received: 0 },
    { component: 'monitoring', own: 0, received: 1 },
  ]);
  expect(notChecked.find(({ code }) => code === 'secrets-by-component')?.message).toContain('data.a_vault.unread');
});

test('a big estate gives a short list that counts the rest', () => {
  const many = Array.from({ length: 500 }, (_, index) => resource(`random_password.p${index}`, { result: 'x' }));
  const { findings } = findingsOf(stateOf(many));
  expect(findings.map(({ where }) => where).slice(2)).toEqual(['random_password.p10', '497 more places']);
});

test('rules change severities by code and by address, the first match winning', () => {
  const state = stateOf(
    ['module.db.random_password.a', 'random_password.b'].map((name) => resource(name, { result: 'x' })),
  );
  const severities = [
    { match: 'module.db', severity: 'critical' },
    { match: 'secret-*', severity: 'info' },
  ] as const;
  expect(brief(findingsOf(state, { rules: { check: { severities, ignore: [] } } }).findings)).toEqual([
    'critical secret-in-state module.db.random_password.a',
    'info secret-in-state random_password.b',
  ]);
});

test('the shop', () => {
  const state = readState(fs.readFileSync(path.join(REPO, 'examples/shop/terraform.tfstate')), 'shop');
  const holders = secretsInState(state).instances.map(addressOf);
  expect(holders.sort()).toEqual([
    'aws_db_instance.main',
    'aws_secretsmanager_secret_version.db',
    // A plain parameter, but the provider marks the value of every one.
    'aws_ssm_parameter.dashboard',
    'aws_ssm_parameter.database_url',
    'aws_ssm_parameter.psp_api_key',
    'random_password.db',
  ]);
});
