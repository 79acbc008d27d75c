// The `cloud` block and the `remote` backend, against a mock of HCP Terraform.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import {
  engineIn,
  exits,
  expectRootsClean,
  generate,
  type Hcp,
  hcpBackend,
  instanceContents,
  type Monolith,
  migrate,
  rollback,
  runCli,
  writeRoot,
} from '../../support/index.js';
import { SMALL } from './scenario.js';

export const NAMED = `resource "terraform_data" "app_named" {
  triggers_replace = "web-\${terraform.workspace}"
}
`;
const LOCALLY = { TF_FORCE_LOCAL_BACKEND: '1' };
export const PINS = ['*.net_*=network', '*.app_*=compute'];

/** Applies a monolith in a workspace that is set to remote execution, and leaves it as a fresh checkout has it. */
export async function hostedMonolith(
  engine: string,
  backend: string,
  workspace?: string,
  more = {},
): Promise<Monolith> {
  const directory = writeRoot({ ...SMALL, 'named.tf': NAMED, 'state.tf': backend, ...more });
  const root = engineIn(engine, directory, { ...LOCALLY, TF_WORKSPACE: workspace });
  await root.init();
  await root.apply();
  const state = await root.pull();
  fs.rmSync(path.join(directory, '.terraform'), { recursive: true });
  return { engine, work: path.dirname(directory), directory, code: {}, state };
}

/** Migrates from a fresh checkout under remote execution, and rolls back. `expected` are the only new workspaces. */
export async function judgeHosted(
  hcp: Hcp,
  engine: string,
  type: 'cloud' | 'remote',
  selection: string,
  expected: string[],
  workspace?: string,
) {
  if (workspace) hcp.create(type === 'cloud' ? workspace : `app-${workspace}`, { tags: ['shop'] });
  const monolith = await hostedMonolith(engine, hcpBackend(type, selection), workspace);
  const before = [...hcp.workspaces.keys()];
  const split = await generate(monolith, { pins: PINS, flags: workspace ? ['--workspace', workspace] : [] });
  await exits(0, runCli(['verify', split.out]));
  await migrate(split);
  expect(hcp.remoteRuns).toEqual([]);

  vi.stubEnv('TF_FORCE_LOCAL_BACKEND', '1');
  onTestFinished(() => void vi.unstubAllEnvs());
  await expectRootsClean(split);
  if (type === 'remote' && workspace) {
    // A remote run has the whole name of its workspace.
    const inRun = engineIn(engine, split.roots[1], { TF_WORKSPACE: expected[1] });
    const { stdout } = await exits(2, inRun.attempt('plan', '-no-color', '-detailed-exitcode'));
    expect(stdout.match(/[~+-] .*=.*/g)).toContainEqual(expect.stringContaining('"web-prod" -> "web-app-prod"'));
    expect(stdout).toContain('1 to add, 0 to change');
  }
  const old = engineIn(engine, monolith.directory, { TF_WORKSPACE: workspace });
  await old.init();
  expect((await exits(1, old.attempt('plan', '-no-color'))).stderr).toContain('this_state_was_split');
  await rollback(split);
  await old.plansClean();
  expect(instanceContents(await old.pull())).toEqual(instanceContents(monolith.state));
  expect([...hcp.workspaces.keys()]).toEqual([...before, ...expected]);
}
