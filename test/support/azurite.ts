// Azurite, with the azurerm backend kept on loopback. Neither engine takes the address of a blob service: both build
// `https://ACCOUNT.blob.SUFFIX`, with the suffix that the cloud's `metadata_host` tells them, and both obey HTTPS_PROXY.
// So a mock cloud names a suffix that cannot resolve, and a proxy takes that one name to Azurite and refuses all others.
// With an access key, neither engine asks anything else of Azure.
import { createHmac } from 'node:crypto';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { startProcess } from './background.js';
import { afterFile } from './cleanup.js';
import { tempDir } from './files.js';
import { exits, run } from './run.js';
import { freePort } from './servers.js';
import { toolPath } from './tools.js';

const HOST = '127.0.0.1';
const ACCOUNT = 'states';
const SUFFIX = 'azure.test';
const BLOB_HOST = `${ACCOUNT}.blob.${SUFFIX}`;
const KEY = btoa('SECRET-not-a-real-key');

async function listen(server: net.Server): Promise<string> {
  await new Promise<void>((resolve) => server.listen(0, HOST, resolve));
  afterFile(() => void server.close());
  return `${HOST}:${(server.address() as net.AddressInfo).port}`;
}

/** Engines that this test file starts are pointed at it. `refused` lists any other host that one of them asked for. */
export async function startAzurite() {
  const directory = tempDir();
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => path.join(directory, name));
  const names = `subjectAltName=DNS:${BLOB_HOST},IP:${HOST}`;
  const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', '/CN=azurite', '-addext', names];
  await exits(0, run(toolPath('openssl'), [...request, '-keyout', key, '-out', cert]));
  const tls = { cert: fs.readFileSync(cert), key: fs.readFileSync(key) };

  const port = await freePort();
  const options = ['--inMemoryPersistence', '--skipApiVersionCheck', '--silent', '--cert', cert, '--key', key];
  const azurite = startProcess(toolPath('azurite'), ['--blobHost', HOST, '--blobPort', String(port), ...options], {
    cwd: directory,
    env: { AZURITE_ACCOUNTS: `${ACCOUNT}:${KEY}` },
  });
  await azurite.waitFor('successfully listens');

  const elsewhere = `https://unused.${SUFFIX}/`;
  const cloud = JSON.stringify({
    name: 'Mock',
    resourceManager: elsewhere,
    microsoftGraphResourceId: elsewhere,
    authentication: { loginEndpoint: elsewhere, audiences: [elsewhere], identityProvider: 'AAD', tenant: 'common' },
    suffixes: { storage: SUFFIX },
  });
  const metadataHost = await listen(https.createServer(tls, (_, response) => response.end(cloud)));

  const refused: string[] = [];
  const proxy = http.createServer().on('connect', ({ url }, client) => {
    client.on('error', () => {});
    if (url !== `${BLOB_HOST}:443`) {
      refused.push(url);
      return client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    }
    const server = net.connect(port, HOST, () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    return client.pipe(server.on('error', () => client.destroy())).pipe(client);
  });
  const env = {
    HTTPS_PROXY: `http://${await listen(proxy)}`,
    NO_PROXY: HOST,
    SSL_CERT_FILE: cert,
    ARM_ACCESS_KEY: KEY,
  };
  Object.assign(process.env, env);

  /** Makes a container, and returns a whole `terraform` block for a state in it. */
  async function backend(container: string): Promise<string> {
    const headers = { 'x-ms-date': new Date().toUTCString(), 'x-ms-version': '2023-11-03' };
    const signed = Object.entries(headers).map((header) => header.join(':'));
    const text = `PUT${'\n'.repeat(12)}${signed.join('\n')}\n/${ACCOUNT}/${ACCOUNT}/${container}\nrestype:container`;
    const signature = createHmac('sha256', Buffer.from(KEY, 'base64')).update(text).digest('base64');
    const call = {
      method: 'PUT',
      ca: tls.cert,
      headers: { ...headers, authorization: `SharedKey ${ACCOUNT}:${signature}` },
    };
    const url = `https://${HOST}:${port}/${ACCOUNT}/${container}?restype=container`;
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      https.request(url, call, resolve).on('error', reject).end();
    });
    if (response.resume().statusCode !== 201) throw new Error(`Azurite refused the container: ${response.statusCode}`);
    return `terraform {
  backend "azurerm" {
    metadata_host        = "${metadataHost}"
    storage_account_name = "${ACCOUNT}"
    container_name       = "${container}"
    key                  = "prod/terraform.tfstate"
  }
}
`;
  }
  return { backend, refused, accessKey: KEY };
}
