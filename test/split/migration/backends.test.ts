import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import {
  engineIn,
  exits,
  expectNothingLeaked,
  expectRolledBack,
  generate,
  judgeSplit,
  needs,
  readFiles,
  rollback,
  runScript,
  startConsul,
  startPostgres,
  writeRoot,
} from '../../support/index.js';
import { block } from '../backends/samples.js';
import { expectMigrated } from './faults.js';
import { SECRET, SMALL, splitSmall } from './scenario.js';

/** Keeps a state and a lock for each path, behind a password. */
async function startStateServer() {
  const [states, locks] = [new Map<string, string>(), new Map<string, string>()];
  const server = http.createServer(async (request, response) => {
    const name = request.url.replace(/(\/lock)?(\?.*)?$/, '');
    const body = await text(request);
    const answer = (status: number, content = '') => response.writeHead(status).end(content);
    if (request.headers.authorization !== `Basic ${btoa(`ci:${SECRET}`)}`) return answer(401);
    if (request.method === 'GET') return answer(states.has(name) ? 200 : 404, states.get(name));
    if (request.method === 'LOCK' && locks.has(name)) return answer(423, locks.get(name));
    if (request.method === 'POST' && !locks.has(name)) return answer(409);
    if (request.method === 'UNLOCK') locks.delete(name);
    else (request.method === 'LOCK' ? locks : states).set(name, body);
    return answer(200);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return { states, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

describe.runIf(needs('terraform', 'postgres'))('pg', () => {
  it('migrates and rolls back, with no password written', async () => {
    const { connStr } = await startPostgres();
    const backend = block('backend "pg"', `conn_str = "${connStr.replace('@', `:${SECRET}@`)}"`);
    await judgeSplit({ ...SMALL, 'state.tf': backend });
  });
});

describe.runIf(needs('tofu', 'consul'))('consul', () => {
  it('migrates and rolls back', async () => {
    const { address, url } = await startConsul();
    await judgeSplit(
      { ...SMALL, 'state.tf': block('backend "consul"', `address = "${address}"`, 'path = "tf/prod"') },
      { engine: 'tofu' },
    );
    const keys = await (await fetch(`${url}/v1/kv/tf?keys`)).json();
    expect(keys).toEqual(expect.arrayContaining(['tf/prod', 'tf/prod/compute', 'tf/prod/network']));
  });
});

describe.runIf(needs('terraform'))('http', () => {
  it("takes partial configuration, which never sends a new root to the monolith's address", async () => {
    const { url, states } = await startStateServer();
    const settings = `address = "${url}/prod"\nlock_address = "${url}/prod/lock"\nunlock_address = "${url}/prod/lock"\nusername = "ci"\n`;
    const directory = writeRoot({
      ...SMALL,
      'state.tf': 'terraform {\n  backend "http" {}\n}\n',
      'prod.hcl': settings,
    });
    const given = [path.join(directory, 'prod.hcl'), `password=${SECRET}`];
    const root = engineIn('terraform', directory);
    await root.init(...given.map((value) => `-backend-config=${value}`));
    await root.apply();
    const monolith = {
      engine: 'terraform',
      work: path.dirname(directory),
      directory,
      code: {},
      state: await root.pull(),
    };
    const flags = given.flatMap((value) => ['--backend-config', value]);
    const split = await generate(monolith, { flags, pins: ['*.net_*=network', '*.app_*=compute'] });

    const { stderr } = await exits(1, runScript(split, 'migrate.sh'));
    expect(stderr).toMatch(/TF_HTTP_PASSWORD is not set.*init failed in network.*changed no state/s);
    await exits(0, runScript(split, 'migrate.sh', ['--yes', ...flags]));
    expect([...states.keys()].sort()).toEqual(['/prod', '/prod-compute', '/prod-network']);
    vi.stubEnv('TF_HTTP_PASSWORD', SECRET);
    onTestFinished(() => void vi.unstubAllEnvs());
    await expectMigrated(split);
    await rollback(split);
    await expectRolledBack(split);
    expectNothingLeaked({ ...split, written: readFiles(split.out) });
  });
});

describe.runIf(needs('tofu'))('an encrypted state', () => {
  it('stays encrypted, and the plain backups are announced', async () => {
    const encryption = `terraform {
  encryption {
    key_provider "pbkdf2" "main" {
      passphrase = var.passphrase
      iterations = 200000
    }
    method "aes_gcm" "main" {
      keys = key_provider.pbkdf2.main
    }
    state {
      method   = method.aes_gcm.main
      enforced = true
    }
  }
}

variable "passphrase" {
  sensitive = true
}
`;
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('TF_VAR_passphrase', SECRET);
    const split = await splitSmall({ 'encryption.tf': encryption }, { engine: 'tofu' });
    const withoutVariable = { TF_VAR_passphrase: undefined };
    const { stderr } = await exits(
      0,
      runScript(split, 'migrate.sh', ['--yes', '--var', `passphrase=${SECRET}`], withoutVariable),
    );
    expect(stderr).toMatch(/NOT encrypted.*work\/backups/);
    await expectMigrated(split);

    const { id } = split.monolith.state.resources[0].instances[0].attributes;
    const files = Object.entries(readFiles(split.monolith.work));
    expect(files.filter(([, content]) => content.includes(`${id}`)).map(([name]) => name)).toEqual([
      expect.stringMatching(/^split\/migration\/work\/backups\/[^/]+\/the-monolith.tfstate$/),
    ]);
    await rollback(split);
    await expectRolledBack(split);
    expectNothingLeaked({ ...split, written: readFiles(split.out) });
  });
});
