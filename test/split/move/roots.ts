// A folder of live roots with local states, and what its team would run.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import {
  engineIn,
  exits,
  type Files,
  instanceContents,
  parseState,
  readFiles,
  run,
  runCli,
  tempDir,
  writeFiles,
} from '../../support/index.js';

export const reading = (name: string) =>
  `data "terraform_remote_state" "${name}" {\n  backend = "local"\n  config  = { path = "../${name}/terraform.tfstate" }\n}\n`;

/** Written by hand. The queue is to go from net to app, and mon reads it. */
export const THREE = {
  'net/main.tf': `resource "terraform_data" "vpc" {
  input = "10.0.0.0/16"
}

resource "terraform_data" "queue" {
  input = terraform_data.vpc.id
}

output "queue" {
  value = terraform_data.queue.id
}
`,
  'app/main.tf': `${reading('net')}
resource "terraform_data" "web" {
  input = data.terraform_remote_state.net.outputs.queue
}
`,
  'mon/main.tf': `${reading('net')}
resource "terraform_data" "alarm" {
  input = data.terraform_remote_state.net.outputs.queue
}
`,
};

export const isFence = (instance: string) => instance.includes('statesplit-1 ');

export function folderAt(directory: string, engine = 'terraform') {
  const env = { STATESPLIT_ENGINE: engine };
  const root = (name: string) => engineIn(engine, path.join(directory, name));
  const cli = (...args: string[]) => runCli(args, { cwd: directory, env });
  const stateText = (name: string) => {
    const file = path.join(directory, name, 'terraform.tfstate');
    return fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '{}';
  };
  return {
    directory,
    engine,
    root,
    cli,
    stateText,
    files: () => readFiles(directory),
    /** The instances in the states of these roots, without the fences. */
    instances: (...names: string[]) =>
      instanceContents(...names.map((name) => parseState(stateText(name)))).filter((one) => !isFence(one)),
    move: (globs: string, from: string, to: string, out: string, ...flags: string[]) =>
      cli('move', ...globs.split(' '), '--from', from, '--to', to, '--out', out, ...flags),
    script: (out: string, name: string, args = ['--yes'], more?: NodeJS.ProcessEnv) =>
      run('bash', ['-c', 'SCRIPT_PID=$$ exec bash "$0" "$@"', path.join(directory, out, 'migration', name), ...args], {
        env: { ...env, ...more },
      }),
    async apply(...names: string[]) {
      for (const name of names) {
        await root(name).init();
        await root(name).apply();
      }
    },
    async expectClean(...names: string[]) {
      await Promise.all(names.map((name) => root(name).plansClean()));
    },
    /** The same folder somewhere else, states included. With `code`, it is a checkout of those files. */
    copy(code?: Record<string, string>) {
      const copy = tempDir();
      fs.cpSync(directory, copy, { recursive: true, verbatimSymlinks: true });
      const isCode = (name: string) => /\.(tf|tfvars|hcl)$/.test(name) && !name.includes('/migration/');
      for (const name of code ? Object.keys(readFiles(copy)).filter(isCode) : []) fs.rmSync(path.join(copy, name));
      writeFiles(copy, Object.fromEntries(Object.entries(code ?? {}).filter(([name]) => isCode(name))));
      return folderAt(copy, engine);
    },
  };
}

export type Folder = ReturnType<typeof folderAt>;

/** The roots are applied in the order of their files. */
export async function liveRoots(files: Files, engine = 'terraform'): Promise<Folder> {
  const folder = folderAt(writeFiles(tempDir(), files), engine);
  await folder.apply(...new Set(Object.keys(files).map((name) => name.split('/')[0])));
  return folder;
}

export async function expectNoPlan(folder: Folder, ...names: string[]) {
  for (const name of names) {
    const { stderr } = await exits(1, folder.root(name).attempt('plan', '-no-color', '-input=false'));
    expect(stderr).toMatch(/Provider configuration not present|two sides of a move|retired/);
  }
}

/** Added to the smallest monolith, it gives a third root that reads the unit which is to move. */
export const QUEUE = `resource "terraform_data" "net_queue" {
  input = terraform_data.net_vpc.id
}

resource "terraform_data" "mon_alarm" {
  input = terraform_data.net_queue.id
}
`;
