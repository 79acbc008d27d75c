// A mock of HCP Terraform on loopback: workspaces, locks and state versions. It carries out no remote run.
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { afterFile } from './cleanup.js';
import { tempDir } from './files.js';

const TOKEN = 'mock-token';
const SETTINGS = process.env.TF_CLI_CONFIG_FILE;

export interface HcpWorkspace {
  name: string;
  /** The service starts a workspace in remote mode. */
  mode: 'remote' | 'local';
  /** The engine version that its runs are set to use. */
  version: string;
  tags: string[];
  locked: boolean;
  /** Every state that was stored, oldest first. */
  states: string[];
}

type Answer = [status: number, body?: unknown];
// biome-ignore lint/suspicious/noExplicitAny: a request's JSON
type Handler = (parts: string[], data: any, query: URLSearchParams) => Answer;

const refusal = (status: number, title: string): Answer => [
  status,
  { errors: [{ status: String(status), title, detail: title }] },
];
const page = (data: unknown[]): Answer => [
  200,
  { data, meta: { pagination: { 'current-page': 1, 'total-pages': 1 } } },
];

const tagNames = (tags: { id?: string; attributes?: { name?: string; key?: string } }[]): string[] =>
  tags.map((tag) => tag.attributes?.name ?? tag.attributes?.key ?? tag.id);
const bindingsOf = ({ tags }: HcpWorkspace): Answer =>
  page(tags.map((key) => ({ id: key, type: 'tag-bindings', attributes: { key, value: '' } })));

function describe({ name, mode, version, tags, locked }: HcpWorkspace) {
  const permissions = { 'can-queue-run': true, 'can-queue-apply': true, 'can-update': true };
  return {
    id: `ws-${name}`,
    type: 'workspaces',
    attributes: { name, locked, permissions, 'execution-mode': mode, 'terraform-version': version, 'tag-names': tags },
    relationships: { organization: { data: { id: 'acme', type: 'organizations' } } },
  };
}

export type Hcp = Awaited<ReturnType<typeof startHcp>>;

/** Serves the organization `acme` on the host `localhost`. Engines that this test file starts are pointed at it. */
export async function startHcp() {
  const workspaces = new Map<string, HcpWorkspace>();
  /** The workspaces in which an engine asked for a remote run. */
  const remoteRuns: string[] = [];

  function create(name: string, settings: Partial<HcpWorkspace> = {}): HcpWorkspace {
    const workspace = { name, mode: 'remote', version: 'latest', tags: [], locked: false, states: [], ...settings };
    workspaces.set(name, workspace as HcpWorkspace);
    return workspace as HcpWorkspace;
  }

  function currentState({ name, states }: HcpWorkspace, status: number): Answer {
    if (states.length === 0) return refusal(404, 'not found');
    const attributes = {
      serial: JSON.parse(states.at(-1)).serial,
      'hosted-state-download-url': `${api}workspaces/ws-${name}/download/${states.length - 1}`,
    };
    return [status, { data: { id: `sv-${states.length}`, type: 'state-versions', attributes } }];
  }

  function storeState(workspace: HcpWorkspace, { state, serial, lineage, force }): Answer {
    // This answer makes the engine send the state in the request, and not to a second address.
    if (!state) return refusal(422, 'param is missing or the value is empty: state');
    if (!workspace.locked) return refusal(409, 'The workspace must be locked.');
    const last = JSON.parse(workspace.states.at(-1) ?? 'null');
    if (last && !force && (serial <= last.serial || lineage !== last.lineage)) return refusal(409, 'conflict');
    workspace.states.push(Buffer.from(state, 'base64').toString());
    return currentState(workspace, 201);
  }

  function setLock(workspace: HcpWorkspace, locked: boolean): Answer {
    if (workspace.locked === locked) return refusal(409, `The workspace is already ${locked ? '' : 'un'}locked.`);
    workspace.locked = locked;
    return [200, { data: describe(workspace) }];
  }

  const inWorkspace =
    (handle: (workspace: HcpWorkspace, data: never, parts: string[]) => Answer): Handler =>
    ([name, ...parts], data) =>
      workspaces.has(name) ? handle(workspaces.get(name), data as never, parts) : refusal(404, 'not found');
  const show = inWorkspace((workspace) => [200, { data: describe(workspace) }]);
  const routes: Record<string, Handler> = {
    'GET ping': () => [204],
    'GET organizations/acme/entitlement-set': () => [
      200,
      { data: { id: 'org-acme', type: 'entitlement-sets', attributes: { operations: true, 'state-storage': true } } },
    ],
    'GET organizations/acme/workspaces': (_, __, query) => {
      const wanted = query.get('search[tags]')?.split(',') ?? [];
      const matches = ({ name, tags }: HcpWorkspace) =>
        name.includes(query.get('search[name]') ?? '') && wanted.every((tag) => tags.includes(tag));
      return page([...workspaces.values()].filter(matches).map(describe));
    },
    'POST organizations/acme/workspaces': (_, { attributes, relationships }) => {
      const tags = tagNames(relationships?.tags?.data ?? []);
      const version = attributes['terraform-version'] ?? 'latest';
      return [201, { data: describe(create(attributes.name, { tags, version })) }];
    },
    'GET organizations/acme/workspaces/*': show,
    '(?:GET|PATCH) workspaces/ws-*': show,
    'GET workspaces/ws-*/(?:vars|all-vars|effective-tag-bindings)': () => page([]),
    'GET workspaces/ws-*/tag-bindings': inWorkspace(bindingsOf),
    'PATCH workspaces/ws-*/tag-bindings': inWorkspace((workspace, added) => {
      workspace.tags = [...new Set([...workspace.tags, ...tagNames(added)])];
      return bindingsOf(workspace);
    }),
    'POST workspaces/ws-*/actions/lock': inWorkspace((workspace) => setLock(workspace, true)),
    'POST workspaces/ws-*/actions/(?:force-)?unlock': inWorkspace((workspace) => setLock(workspace, false)),
    'GET workspaces/ws-*/current-state-version': inWorkspace((workspace) => currentState(workspace, 200)),
    'GET workspaces/ws-*/download/*': inWorkspace(({ states }, _, [at]) => [200, states[at]]),
    'POST workspaces/ws-*/state-versions': inWorkspace((workspace, { attributes }) =>
      storeState(workspace, attributes),
    ),
    'POST workspaces/ws-*/configuration-versions': inWorkspace(({ name }) => {
      remoteRuns.push(name);
      return refusal(422, 'The mock carries out no remote run.');
    }),
  };

  function route({ method, url, headers }: http.IncomingMessage, body: string): Answer {
    if (headers.authorization !== `Bearer ${TOKEN}`) return refusal(401, 'unauthorized');
    const { pathname, searchParams } = new URL(url, api);
    for (const [pattern, handle] of Object.entries(routes)) {
      const found = new RegExp(`^${pattern.replaceAll('*', '([^/]+)')}$`).exec(`${method} ${pathname.slice(8)}`);
      if (found) return handle(found.slice(1), JSON.parse(body || '{}').data, searchParams);
    }
    return refusal(404, 'not found');
  }

  const server = http.createServer(async (request, response) => {
    const [status, body] = route(request, await text(request));
    const headers = { 'content-type': 'application/vnd.api+json', 'tfp-api-version': '2.6' };
    response.writeHead(status, headers).end(typeof body === 'object' ? JSON.stringify(body) : body);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  afterFile(() => void server.close());
  const api = `http://127.0.0.1:${(server.address() as AddressInfo).port}/api/v2/`;

  // A `host` block stands in for service discovery, so the engine looks no name up.
  const services = ['tfe.v2', 'tfe.v2.1', 'state.v2'].map((service) => `"${service}" = "${api}"`).join('\n');
  const settings = `host "localhost" {\nservices = {\n${services}\n}\n}\ncredentials "localhost" {\ntoken = "${TOKEN}"\n}\n`;
  const file = path.join(tempDir(), 'cli.tfrc');
  const inherited = SETTINGS ? fs.readFileSync(SETTINGS, 'utf8') : '';
  fs.writeFileSync(file, `${inherited}\n${settings}`);
  process.env.TF_CLI_CONFIG_FILE = file;
  return { workspaces, remoteRuns, create };
}

/** A whole `terraform` block for a state in the mock. `selection` is the body of its `workspaces` block. */
export function hcpBackend(type: 'cloud' | 'remote', selection: string): string {
  return `terraform {
  ${type === 'cloud' ? 'cloud' : 'backend "remote"'} {
    hostname     = "localhost"
    organization = "acme"

    workspaces {
      ${selection}
    }
  }
}
`;
}
