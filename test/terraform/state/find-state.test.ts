import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { findWorkspace } from '../../../src/io/engine/workspace.js';
import { findState } from '../../../src/io/state.js';
import { ENGINES, engineIn, needs, readFiles, startConsul, writeFiles, writeRoot } from '../../support/index.js';
import { FENCE, resource, stateText } from './samples.js';

const absent = { kind: 'terraform', command: 'no-such-engine' } as const;
const one = (name) => stateText([resource(`null_resource.${name}`)]);
const nameIn = async (search) =>
  (await findState({ engine: absent, workspace: 'default', ...search })).state.resources[0].address.name;

describe('a local state', () => {
  it('is found where the backend keeps it, with no engine', async () => {
    const directory = writeRoot({
      'terraform.tfstate': one('plain'),
      'terraform.tfstate.d/prod/terraform.tfstate': one('prod'),
      'states/own.tfstate': one('own'),
      'spaces/prod/terraform.tfstate': one('spaced'),
    });
    const backend = { type: 'local', settings: { path: 'states/own.tfstate', workspace_dir: 'spaces' } };
    expect(await nameIn({ directory })).toBe('plain');
    expect(await nameIn({ directory, workspace: 'prod' })).toBe('prod');
    expect(await nameIn({ directory, backend })).toBe('own');
    expect(await nameIn({ directory, backend, workspace: 'prod' })).toBe('spaced');
    expect(await nameIn({ directory, stateFlag: path.join(directory, 'states/own.tfstate') })).toBe('own');
  });

  it('says where it looked, and which workspaces have one', async () => {
    const directory = writeRoot({ 'terraform.tfstate.d/prod/terraform.tfstate': one('a') });
    await expect(nameIn({ directory })).rejects.toThrow(/terraform\.tfstate: There is no state.*--workspace \(prod\)/s);
    await expect(nameIn({ directory, stateFlag: 'nowhere' })).rejects.toThrow('nowhere: There is no such file.');
    await expect(nameIn({ directory, stateFlag: directory })).rejects.toThrow('This is a directory');
  });

  it('is refused once it holds the fence', async () => {
    const directory = writeRoot({ 'terraform.tfstate': stateText([FENCE]) });
    await expect(nameIn({ directory })).rejects.toThrow('already split');
    expect(await nameIn({ directory, allowFenced: true })).toBe('this_state_was_split');
  });
});

it('takes the workspace from the flag, then TF_WORKSPACE, then the selection', () => {
  const directory = writeRoot({ '.terraform/environment': 'selected\r\n', 'data/environment': 'elsewhere' });
  expect(findWorkspace({ directory, flag: 'flag', env: { TF_WORKSPACE: 'env' } })).toBe('flag');
  expect(findWorkspace({ directory, env: { TF_WORKSPACE: 'env' } })).toBe('env');
  expect(findWorkspace({ directory, env: {} })).toBe('selected');
  expect(findWorkspace({ directory, env: { TF_DATA_DIR: 'data' } })).toBe('elsewhere');
  expect(findWorkspace({ directory, env: { TF_DATA_DIR: 'none' } })).toBe('default');
  expect(() => findWorkspace({ directory, flag: '../up' })).toThrow('--workspace: "../up" is not a valid');
});

describe.runIf(needs(...ENGINES)).each(ENGINES)('a remote state on %s', (kind) => {
  const engine = { kind, command: kind };
  const backend = { type: 'http', settings: {} };
  const methods = new Set();
  const server = http.createServer((request, response) => {
    methods.add(request.method);
    if (request.url === '/state') response.end(one('remote'));
    else response.writeHead(request.url === '/none' ? 404 : 403).end();
  });
  const url = (end) => `http://127.0.0.1:${server.address().port}/${end}`;
  beforeAll(() => new Promise((resolve) => server.listen(0, '127.0.0.1', resolve)));
  afterAll(() => server.close());

  it('is pulled with no module or provider installed, and no file or backend changed', async () => {
    const directory = writeRoot({
      'backend.tf.json': JSON.stringify({
        terraform: { backend: { http: {} }, required_providers: { x: { source: 'a/x' } } },
      }),
      'main.tf': 'module "m" { source = "./missing" }\nlocals { a = module.m.a }\nvariable "unset" {}\n',
      'settings.hcl': `address = "${url('state')}"`,
      'terraform.tfstate': one('stale'),
    });
    const before = readFiles(directory);
    expect(await nameIn({ directory, engine, backend, backendConfig: ['settings.hcl'] })).toBe('remote');
    expect(readFiles(directory)).toEqual(before);
    expect(fs.existsSync(path.join(directory, '.terraform'))).toBe(false);
    expect([...methods]).toEqual(['GET']);
  });

  it('uses the partial settings of an earlier init, unless the code has changed since', async () => {
    const directory = writeRoot({ 'main.tf': 'terraform {\n  backend "http" {}\n}\n' });
    await engineIn(kind, directory).init(`-backend-config=address=${url('none')}`);
    await expect(nameIn({ directory, engine, backend })).rejects.toThrow('holds no state for the workspace default');
    writeFiles(directory, { 'main.tf': `terraform {\n  backend "http" { address = "${url('state')}" }\n}\n` });
    expect(await nameIn({ directory, engine, backend })).toBe('remote');
  });

  it("reports the engine's error without the credentials", async () => {
    const directory = writeRoot({ 'main.tf': 'terraform {\n  backend "http" { pasword = "hunter-two" }\n}\n' });
    const error = await nameIn({ directory, engine, backend }).catch((thrown) => thrown);
    expect(error.message).toMatch(/init` failed.*Unsupported argument.*main\.tf.*--backend-config/s);
    expect(error.message).not.toContain('hunter-two');
  });

  it.runIf(needs('consul'))('never creates a workspace by asking for it', async () => {
    const { address } = await startConsul();
    const directory = writeRoot({
      'main.tf': `terraform {\n  backend "consul" {\n    address = "${address}"\n    path = "s"\n  }\n}\nresource "terraform_data" "a" {}\n`,
    });
    const root = engineIn(kind, directory);
    await root.init();
    await root.must('workspace', 'new', 'prod');
    await root.apply();
    const search = { directory, engine, backend: { type: 'consul', settings: {} } };
    expect(await nameIn({ ...search, workspace: 'prod' })).toBe('a');
    await expect(nameIn({ ...search, workspace: 'prd' })).rejects.toThrow('Did you mean prod?');
    await expect(nameIn({ ...search, workspace: 'prd', backendConfig: ['path=s'] })).rejects.toThrow('prd');
    expect(await nameIn({ ...search, workspace: 'prod', backendConfig: ['path=s'] })).toBe('a');
    expect(await root.must('workspace', 'list')).not.toContain('prd');
  });
});

it.runIf(needs('tofu'))('decrypts a local state whose key is a variable and a file outside the root', async () => {
  const directory = writeRoot({
    '../pepper.txt': 'from-a-file',
    'main.tf': `variable "phrase" {}
terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase = "\${var.phrase}\${file("../pepper.txt")}"
      iterations = 200000
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
  }
}
resource "terraform_data" "hidden" {}
`,
  });
  await engineIn('tofu', directory).apply('-var=phrase=right-passphrase');
  const found = await findState({ directory, engine: absent, workspace: 'default', vars: ['phrase=right-passphrase'] });
  expect([found.encrypted, found.state.resources[0].address.name]).toEqual([true, 'hidden']);
  await expect(nameIn({ directory, vars: ['phrase=wrong-passphrase'] })).rejects.toThrow('This state is encrypted');
});
