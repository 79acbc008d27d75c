import path from 'node:path';
import { engineIn, exits, type Files, readFiles, run, runCli, writeRoot } from '../../support/index.js';

export interface Named {
  varFiles?: string[];
  backendConfig?: string[];
  workspace?: string;
}

export const PINS = ['--pin', '*.net_*=network', '--pin', '*.app_*=compute'];

/** In prod a value that crosses is null, and there are instances that dev lacks. */
export const CODE = `variable "env" {}
variable "size" {
  default = 1
}

resource "random_pet" "net_name" {
  prefix = var.env == "prod" ? null : var.env
}

resource "terraform_data" "net_nat" {
  count = var.env == "prod" ? 2 : 0
}

resource "terraform_data" "app_web" {
  input = { size = var.size, name = random_pet.net_name.id, prefix = random_pet.net_name.prefix, nat = terraform_data.net_nat[*].id }
}
`;

export const VALUES = {
  'envs/dev.tfvars': 'env = "dev"\n',
  'envs/prod.tfvars': 'env = "prod"\n\n# Sized for the peak.\nsize = 8\n',
};

export const LOCAL_FILES = {
  ...VALUES,
  'main.tf': CODE,
  'backend.tf': 'terraform {\n  backend "local" {}\n}\n',
  'envs/dev.tfbackend': 'path = "states/dev.tfstate"\n',
  'envs/prod.tfbackend': 'path = "states/prod.tfstate"\n',
};

export const BY_FILES = {
  dev: { varFiles: ['envs/dev.tfvars'], backendConfig: ['envs/dev.tfbackend'] },
  prod: { varFiles: ['envs/prod.tfvars'], backendConfig: ['envs/prod.tfbackend'] },
};

export const BY_WORKSPACE = {
  dev: { varFiles: ['envs/dev.tfvars'], workspace: 'dev' },
  prod: { varFiles: ['envs/prod.tfvars'], workspace: 'prod' },
};

/** A monolith with environments, and what its team would run. */
export function repository(files: Files, environments: Record<string, Named>, engine = 'terraform', rules = {}) {
  const directory = writeRoot({ ...files, 'statesplit.yaml': JSON.stringify({ environments, ...rules }, null, 2) });
  const out = path.join(directory, '..', 'stacks');
  const env = { STATESPLIT_ENGINE: engine, STATESPLIT: path.resolve('bin/run.js') };
  const cli = (...args: string[]) => runCli(args, { env, cwd: path.dirname(directory) });

  /** The team's usual `init` in a root. Resolves to the engine there, and the flags of its `plan`. */
  async function enter(root: string, name: string, own: Named = environments[name] ?? {}) {
    const values = (own.varFiles ?? []).map((file) => `-var-file=${file}`);
    const settings = (own.backendConfig ?? []).map((item) => `-backend-config=${item}`);
    // The remote backend has no default workspace to start in, and the others cannot start in one that is missing.
    const isHosted = String(files['backend.tf']).includes('"remote"');
    await engineIn(engine, root, { TF_WORKSPACE: isHosted ? own.workspace : undefined }).init(
      ...(own.workspace ? [] : ['-reconfigure']),
      ...settings,
      ...values,
    );
    return { ...engineIn(engine, root, { TF_WORKSPACE: own.workspace }), values };
  }

  return {
    directory,
    out,
    cli,
    enter,
    async applyAll() {
      for (const name of Object.keys(environments)) {
        const root = await enter(directory, name);
        await root.apply(...root.values);
      }
    },
    async generate(...flags: string[]) {
      const { stdout } = await exits(0, cli('generate', directory, '--out', out, ...PINS, ...flags));
      const written = readFiles(out);
      return { report: stdout, files: written, plan: JSON.parse(written['migration/plan.json'] ?? '') };
    },
    script: (name: string, ...args: string[]) => run('bash', [path.join(out, 'migration', name), ...args], { env }),
    async plansClean(root: string, name: string) {
      const there = await enter(root, name);
      await there.plansClean(...there.values);
    },
  };
}
