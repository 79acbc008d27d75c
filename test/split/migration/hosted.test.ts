// The `cloud` block and the `remote` backend, against a mock of HCP Terraform.
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { checkJson } from '../../check/cli.js';
import {
  ENGINES,
  engineIn,
  exits,
  generate,
  type Hcp,
  hcpBackend,
  type Monolith,
  needs,
  runCli,
  startHcp,
  writeRoot,
} from '../../support/index.js';
import { SMALL } from './scenario.js';

const NAMED = `resource "terraform_data" "app_named" {
  triggers_replace = "web-\${terraform.workspace}"
}
`;
const LOCALLY = { TF_FORCE_LOCAL_BACKEND: '1' };
const PINS = ['*.net_*=network', '*.app_*=compute'];

let hcp: Hcp;

/** Applies a monolith in a workspace that is set to remote execution, and leaves it as a fresh checkout has it. */
async function hostedMonolith(engine: string, backend: string, workspace?: string, more = {}): Promise<Monolith> {
  const directory = writeRoot({ ...SMALL, 'named.tf': NAMED, 'state.tf': backend, ...more });
  const root = engineIn(engine, directory, { ...LOCALLY, TF_WORKSPACE: workspace });
  await root.init();
  await root.apply();
  const state = await root.pull();
  fs.rmSync(path.join(directory, '.terraform'), { recursive: true });
  return { engine, work: path.dirname(directory), directory, code: {}, state };
}

describe.runIf(needs(...ENGINES))('HCP Terraform', () => {
  beforeAll(async () => {
    hcp = await startHcp();
  });

  it('creates no workspace by looking for one, and asks which one to split', async () => {
    hcp.create('only-prod', { tags: ['only'] });
    const before = [...hcp.workspaces.keys()];
    const plan = async (backend: string, ...flags: string[]) =>
      (await exits(1, runCli(['plan', writeRoot({ ...SMALL, 'state.tf': backend }), ...flags]))).stderr;
    const [byPrefix, byTags] = [hcpBackend('remote', 'prefix = "only-"'), hcpBackend('cloud', 'tags = ["only"]')];
    expect(await plan(byPrefix)).toContain('Choose one with --workspace: prod.');
    expect(await plan(byPrefix, '--workspace', 'prd')).toContain('no workspace named prd');
    expect(await plan(byTags, '--workspace', 'only-prd')).toContain('Choose an existing workspace');
    const out = path.join(writeRoot({}), 'out');
    const blind = runCli(['generate', writeRoot({ ...SMALL, 'state.tf': byTags }), '--no-state', '--out', out]);
    expect((await exits(1, blind)).stderr).toContain('Name the one to split with --workspace.');
    expect([...hcp.workspaces.keys()]).toEqual(before);
  });

  it("names a way out when a module reads the workspace's name, and that way works", async () => {
    const module = { 'm/main.tf': NAMED, 'module.tf': 'module "app_m" {\n  source = "./m"\n}\n' };
    const monolith = await hostedMonolith('terraform', hcpBackend('cloud', 'name = "modular"'), undefined, module);
    const split = await generate(monolith, { pins: PINS });
    expect(split.printed[0]).toMatch(/m\/main.tf:2.*reads the name of the workspace.*keep: true/s);
    const { stdout } = await exits(2, runCli(['verify', split.out]));
    expect(stdout.match(/\S*app_named/g)).toEqual(['module.app_m.terraform_data.app_named']);

    fs.writeFileSync(
      path.join(monolith.directory, 'statesplit.yaml'),
      'version: 1\ncomponents:\n  compute:\n    keep: true\n',
    );
    fs.rmSync(split.out, { recursive: true });
    const kept = await generate(monolith, { pins: PINS });
    expect(kept.printed[0]).not.toContain('reads the name of the workspace');
    await exits(0, runCli(['verify', kept.out]));
  });

  it.each([
    ['terraform', 'cloud'],
    ['tofu', 'remote'],
  ] as const)('%s with %s: check finds a held lock, and blames nobody', async (engine, type) => {
    const name = `checked-${type}`;
    const { directory } = await hostedMonolith(engine, hcpBackend(type, `name = "${name}"`));
    const flags = [directory, '--engine', engine, '--probe-lock'];
    expect((await checkJson(0, flags)).roots[0].passed).toContain('The state is not locked.');
    expect(hcp.workspaces.get(name).locked).toBe(false);
    hcp.workspaces.get(name).locked = true;
    const finding = (await checkJson(2, flags)).findings.find(({ code }) => code === 'lock-held');
    expect(finding).toMatchObject({ message: 'The state is locked.', details: [`lock ID: acme/${name}`] });
    expect(hcp.remoteRuns).toEqual([]);
  });
});

it.each([
  ['main.tf', 'terraform {\n  state_store "x_y" {\n    provider "x" {}\n  }\n}\n', 'main.tf:2'],
  ['main.tf.json', '{"terraform": {"state_store": {"x_y": {}}}}', 'main.tf.json:1'],
])('refuses a state_store in %s, though a local state lies beside it', async (name, text, where) => {
  const state = JSON.stringify({ version: 4, serial: 1, lineage: 'old', resources: [] });
  const { stderr } = await exits(1, runCli(['plan', writeRoot({ [name]: text, 'terraform.tfstate': state })]));
  expect(stderr).toMatch(new RegExp(`${where}.*state_store`, 's'));
});
