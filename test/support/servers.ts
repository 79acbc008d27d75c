// Servers on free loopback ports. Each stops when the test file has finished, or earlier by `stop()`.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startProcess } from './background.js';
import { tempDir } from './files.js';
import { exits, run } from './run.js';
import { toolPath } from './tools.js';

const HOST = '127.0.0.1';
const NOBODY = 65534;

export async function freePort(): Promise<number> {
  const server = net.createServer();
  await new Promise<void>((resolve) => server.listen(0, HOST, resolve));
  const { port } = server.address() as net.AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export type Moto = Awaited<ReturnType<typeof startMoto>>;

/** Also points this test file's AWS_ENDPOINT_URL at the new server. */
export async function startMoto() {
  const port = await freePort();
  const url = `http://${HOST}:${port}`;
  const server = startProcess(toolPath('moto'), ['-H', HOST, '-p', String(port)]);
  await server.waitFor(`Running on ${url}`);
  const env = { MOTO_PORT: String(port), AWS_ENDPOINT_URL: url };
  Object.assign(process.env, env);

  async function createBucket(name = `state-${randomUUID()}`): Promise<string> {
    const response = await fetch(`${url}/${name}`, { method: 'PUT' });
    if (!response.ok) throw new Error(`moto refused the bucket ${name}: ${await response.text()}`);
    return name;
  }

  /** One API call: in the JSON protocol when it has a `target`, else in the query protocol. */
  async function call(service: string, fields: object, target?: string): Promise<void> {
    // moto picks the service from the signature's scope, and checks nothing else of it.
    const authorization = `AWS4-HMAC-SHA256 Credential=test/20250101/us-east-1/${service}/aws4_request, Signature=0`;
    const json = target && { 'content-type': 'application/x-amz-json-1.1', 'x-amz-target': target };
    const body = target ? JSON.stringify(fields) : new URLSearchParams({ ...fields });
    const response = await fetch(url, { method: 'POST', headers: { authorization, ...json }, body });
    if (!response.ok) throw new Error(`moto refused a call to ${service}: ${await response.text()}`);
  }
  return { port, url, env, createBucket, call, stop: server.stop };
}

/** A whole `terraform` block for a state in moto. */
export function s3Backend(bucket: string, key = 'prod/terraform.tfstate'): string {
  return `terraform {
  backend "s3" {
    bucket         = "${bucket}"
    key            = "${key}"
    region         = "us-east-1"
    use_path_style = true
    use_lockfile   = true
  }
}
`;
}

/** `address` is the backend's argument of that name. */
export async function startConsul() {
  const [port, rpc, gossip] = await Promise.all([freePort(), freePort(), freePort()]);
  const address = `${HOST}:${port}`;
  const settings = {
    bind_addr: HOST,
    client_addr: HOST,
    disable_update_check: true,
    connect: { enabled: false },
    ports: { http: port, server: rpc, serf_lan: gossip, serf_wan: -1, dns: -1, grpc: -1 },
  };
  const file = path.join(tempDir(), 'consul.json');
  fs.writeFileSync(file, JSON.stringify(settings));
  const server = startProcess(toolPath('consul'), ['agent', '-dev', '-node=test', `-config-file=${file}`]);
  await server.waitFor('Synced node info');
  // Locks need a session, and a session needs the node's health check, which is registered a moment later.
  for (let tries = 0; tries < 200; tries++) {
    if ((await (await fetch(`http://${address}/v1/health/node/test`)).text()).includes('passing')) break;
    await sleep(50);
  }
  return { port, address, url: `http://${address}`, stop: server.stop };
}

/** `connStr` is the backend's `conn_str`. Any password is accepted. */
export async function startPostgres() {
  const initdb = toolPath('postgres');
  const cwd = tempDir();
  const data = path.join(cwd, 'data');
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) fs.chownSync(cwd, user.uid, user.gid);
  const options = { cwd, env: { LC_ALL: 'C' }, ...user };
  await exits(0, run(initdb, ['-D', data, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-sync'], options));

  const port = await freePort();
  const args = ['-D', data, '-h', HOST, '-p', String(port), '-F', '-c', 'unix_socket_directories='];
  // SIGTERM would wait for every client to leave.
  const server = startProcess(path.join(path.dirname(initdb), 'postgres'), args, options, 'SIGINT');
  await server.waitFor('ready to accept connections');
  return { port, connStr: `postgres://postgres@${HOST}:${port}/postgres?sslmode=disable`, stop: server.stop };
}
