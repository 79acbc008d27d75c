// A repository in the usual layout: modules, and units under `live` that include one root.hcl.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { exits, type Files, run, runCli, tempDir, writeFiles } from '../../../support/index.js';

export const PINS = ['--pin', '*.net_*=network', '--pin', '*.app_*=compute'];

export const INCLUDE = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n';

export const LOCAL_STATES = `remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "\${get_parent_terragrunt_dir()}/../states/\${path_relative_to_include()}.tfstate" }
}
`;

export const PAIR = `variable "cidr" {}

resource "terraform_data" "net_vpc" {
  input = var.cidr
}

resource "terraform_data" "app_web" {
  input = terraform_data.net_vpc.output
}
`;

export function repository(engine: string, files: Files) {
  const cwd = writeFiles(tempDir(), files);
  const options = { cwd, env: { TG_TF_PATH: engine, TG_NON_INTERACTIVE: 'true', TG_NO_COLOR: 'true' } };
  const terragrunt = (directory: string, ...args: string[]) =>
    run('terragrunt', ['run', '--working-dir', directory, ...args], options);
  return {
    cwd,
    terragrunt,
    read: (file: string) => fs.readFileSync(path.join(cwd, file), 'utf8'),
    statesplit: (...args: string[]) => runCli(args, options),
    script: (file: string, ...args: string[]) => run('bash', [file, '--yes', ...args], options),
    apply: (directory: string) => exits(0, terragrunt(directory, '--', 'apply', '-auto-approve')),
    async expectNoChanges(directory: string, units: number, ...flags: string[]) {
      const { all } = await exits(0, terragrunt(directory, '--all', ...flags, '--', 'plan', '-detailed-exitcode'));
      expect(all.match(/No changes\./g)).toHaveLength(units);
    },
  };
}
