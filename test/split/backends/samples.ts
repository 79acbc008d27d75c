import { remoteStateBlock } from '../../../src/split/backends/remote-state.js';
import { backendFiles } from '../../../src/split/backends/render.js';
import { splitBackend } from '../../../src/split/backends/split.js';
import { readBackend } from '../../../src/terraform/backend/read.js';
import { applyEdits } from '../../../src/terraform/hcl/edit.js';
import { formatHcl } from '../../../src/terraform/hcl/format.js';
import { parseHcl } from '../../../src/terraform/hcl/parse.js';

export const SECRET = 'SECRET-of-the-backend';

/** A `terraform` block around a backend's lines, tidy as `fmt` leaves it. */
export function block(header: string, ...lines: string[]): string {
  return formatHcl(`terraform {\n  ${header} {\n${lines.map((line) => `    ${line}\n`).join('')}  }\n}\n`);
}

const nested = (name: string, ...lines: string[]) => [`${name} {`, ...lines.map((line) => `  ${line}`), '}'];
const secret = (name: string) => `${name} = "${SECRET}"`;

/** By sample: the monolith's block, and where `network` goes in the default workspace and in `staging`. */
export const SAMPLES: Record<string, { code: string; at: string; inStaging?: string }> = {
  local: {
    code: block('backend "local"', 'path = "../states/prod.tfstate"'),
    at: '../states/network/prod.tfstate',
    inStaging: 'network/terraform.tfstate.d/staging/terraform.tfstate',
  },
  s3: {
    code: block(
      'backend "s3"',
      'bucket = "b"',
      'key = "prod/terraform.tfstate"',
      'region = "us-east-1"',
      'encrypt = true',
      'use_lockfile = true',
      secret('access_key'),
      secret('secret_key'),
      'assume_role = { role_arn = "arn:aws:iam::123456789012:role/state" }',
    ),
    at: 's3://b/prod/network/terraform.tfstate',
    inStaging: 's3://b/env:/staging/prod/network/terraform.tfstate',
  },
  azurerm: {
    code: block(
      'backend "azurerm"',
      'storage_account_name = "acct"',
      'container_name = "c"',
      'key = "prod.tfstate"',
      secret('sas_token'),
    ),
    at: 'azurerm://acct/c/network/prod.tfstate',
    inStaging: 'azurerm://acct/c/network/prod.tfstateenv:staging',
  },
  gcs: {
    code: block(
      'backend "gcs"',
      'bucket = "b"',
      'prefix = "prod/"',
      `credentials = "{\\"private_key\\": \\"${SECRET}\\"}"`,
    ),
    at: 'gs://b/prod/network/default.tfstate',
    inStaging: 'gs://b/prod/network/staging.tfstate',
  },
  consul: {
    code: block('backend "consul"', 'address = "consul.invalid"', 'path = "tf/prod"', secret('access_token')),
    at: 'consul://consul.invalid/tf/prod/network',
    inStaging: 'consul://consul.invalid/tf/prod/network-env:staging',
  },
  http: {
    code: block(
      'backend "http"',
      `address = "https://ci:${SECRET}@git.invalid/state/prod"`,
      'lock_address = "https://git.invalid/state/prod/lock"',
      'unlock_address = "https://git.invalid/state/prod/lock"',
      secret('password'),
    ),
    at: 'https://git.invalid/state/prod-network',
  },
  pg: {
    code: block('backend "pg"', `conn_str = "postgres://tf:${SECRET}@db.invalid/states?sslmode=require"`),
    at: 'pg://db.invalid/states/terraform_remote_state_network.states/default',
    inStaging: 'pg://db.invalid/states/terraform_remote_state_network.states/staging',
  },
  kubernetes: {
    code: block(
      'backend "kubernetes"',
      'secret_suffix = "prod"',
      secret('token'),
      ...nested(
        'exec',
        'api_version = "client.authentication.k8s.io/v1"',
        'command = "login"',
        `env = { KEY = "${SECRET}" }`,
      ),
    ),
    at: 'kubernetes://default/tfstate-default-prod-network',
    inStaging: 'kubernetes://default/tfstate-staging-prod-network',
  },
  oss: {
    code: block(
      'backend "oss"',
      'bucket = "b"',
      'prefix = "prod"',
      'region = "cn-beijing"',
      secret('secret_key'),
      ...nested('assume_role', 'role_arn = "acs:ram::1:role/state"'),
    ),
    at: 'oss://b/prod/terraform-network.tfstate',
    inStaging: 'oss://b/prod/staging/terraform-network.tfstate',
  },
  cos: {
    code: block(
      'backend "cos"',
      'bucket = "b-1"',
      'region = "ap-guangzhou"',
      secret('secret_key'),
      ...nested(
        'assume_role',
        'role_arn = "qcs::cam::uin/1:roleName/state"',
        'session_name = "tf"',
        'session_duration = 3600',
      ),
    ),
    at: 'cos://b-1/terraform-network.tfstate',
    inStaging: 'cos://b-1/staging/terraform-network.tfstate',
  },
  oci: {
    code: block(
      'backend "oci"',
      'namespace = "n"',
      'bucket = "b"',
      'key = "prod/terraform.tfstate"',
      secret('private_key_password'),
    ),
    at: 'oci://n/b/prod/network/terraform.tfstate',
    inStaging: 'oci://n/b/tf-state-env/staging/prod/network/terraform.tfstate',
  },
  'remote, by name': {
    code: block(
      'backend "remote"',
      'hostname = "tfe.invalid"',
      'organization = "o"',
      secret('token'),
      ...nested('workspaces', 'name = "prod"'),
    ),
    at: 'tfe.invalid/o/prod-network',
  },
  'remote, by prefix': {
    code: block(
      'backend "remote"',
      'hostname = "tfe.invalid"',
      'organization = "o"',
      ...nested('workspaces', 'prefix = "app-"'),
    ),
    workspace: 'prod',
    at: 'tfe.invalid/o/network-app-prod',
    inStaging: 'tfe.invalid/o/network-app-staging',
  },
  'cloud, by name': {
    code: block(
      'cloud',
      'hostname = "tfe.invalid"',
      'organization = "o"',
      secret('token'),
      ...nested('workspaces', 'name = "prod"'),
    ),
    at: 'tfe.invalid/o/prod-network',
  },
  'cloud, by tags': {
    code: block(
      'cloud',
      'hostname = "tfe.invalid"',
      'organization = "o"',
      ...nested('workspaces', 'project = "p"', 'tags = ["app"]'),
    ),
    workspace: 'prod',
    at: 'tfe.invalid/o/prod-network',
    inStaging: 'tfe.invalid/o/staging-network',
  },
};

/** Splits a monolith's backend between network and compute, which reads it. */
export function splitSample(code: string | Record<string, string>, options: Record<string, unknown> = {}) {
  const files = Object.entries(typeof code === 'string' ? { 'main.tf': code } : code).map(([name, text]) =>
    parseHcl(name, text),
  );
  const settings = files.flatMap((file) =>
    file.body.blocks.filter(({ type }) => type === 'terraform').map((block) => ({ file, block })),
  );
  const backend = readBackend({ settings, environment: {}, ...options });
  const split = splitBackend({
    backend,
    components: ['network', 'compute'].map((name) => ({
      name,
      keep: false,
      backend: {},
      ...(options[name] as object),
    })),
    workspace: 'default',
    workspaces: 'keep',
    engine: 'terraform',
    monolithFromRoot: '../../monolith',
    ...options,
  });

  function root(name: string): Record<string, string> {
    const reads = name === 'compute' ? ['network'] : [];
    const own = backendFiles(split, name, reads);
    const edited = files.map((file) => {
      const text = applyEdits(
        file.text,
        own.edits.filter((item) => item.file === file).map(({ edit }) => edit),
      );
      return [file.path, file.syntax === 'json' ? text : formatHcl(text)];
    });
    return Object.fromEntries([
      ...edited,
      ...own.files.map((file) => [file.path, 'text' in file ? file.text : '']),
      ...reads.map((read) => ['remote-state.tf', remoteStateBlock(split, read, read, name)]),
    ]);
  }
  return { backend, ...split, network: split.components.get('network'), root };
}
