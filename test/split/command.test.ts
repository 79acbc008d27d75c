import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { exits, REPO, readFiles, runCli, tempDir, writeFiles, writeRoot } from '../support/index.js';

const SHOP = path.join(REPO, 'examples', 'shop');
const CODE = {
  'main.tf': 'resource "aws_vpc" "main" {}\n\nresource "aws_instance" "web" {\n  subnet_id = aws_vpc.main.id\n}\n',
};

describe('generate', () => {
  const generate = (root, out, ...flags) => runCli(['generate', root, '--no-state', '--out', out, ...flags]);

  it('gives the same files from a stored plan, and shows no secret of the state', async () => {
    const work = tempDir();
    const [first, second, plan] = ['first', 'second', 'plan.json'].map((name) => path.join(work, name));
    const pin = ['--pin', 'aws_route53_zone.*=dns'];
    await exits(0, runCli(['plan', SHOP, '--format', 'json', '--out', plan, ...pin]));
    const { all } = await exits(0, runCli(['generate', SHOP, '--out', first, ...pin]));
    await exits(0, runCli(['generate', SHOP, '--out', second, '--plan', plan]));
    expect(readFiles(second)).toEqual(readFiles(first));
    const { resources } = JSON.parse(fs.readFileSync(path.join(SHOP, 'terraform.tfstate'), 'utf8'));
    const password = resources.find(({ type }) => type === 'random_password').instances[0].attributes.result;
    expect(all + Object.values(readFiles(first)).join()).not.toContain(password);
  });

  it('replaces only its own unedited output', async () => {
    const root = writeRoot(CODE);
    const out = path.join(root, 'split');
    await exits(0, generate(root, out, '--pin', 'aws_vpc.main=old'));
    await exits(0, generate(root, out));
    expect(fs.readdirSync(out).sort()).toEqual(['.gitignore', 'compute', 'migration', 'network']);

    fs.appendFileSync(path.join(out, 'compute/main.tf'), '# mine\n');
    expect((await exits(1, generate(root, out))).stderr).toContain('compute/main.tf was added or changed');
    writeFiles(out, { 'migration/work/backups/monolith.json': '{}' });
    const before = readFiles(root);
    expect((await exits(1, generate(root, out))).stderr).toContain("a migration's backups");
    expect((await exits(1, generate(root, root))).stderr).toContain('holds the monolith');
    expect(readFiles(root)).toEqual(before);
  });

  it('writes nothing on a dry run', async () => {
    const root = writeRoot(CODE);
    const { stdout } = await exits(0, generate(root, path.join(root, 'split'), '--dry-run'));
    expect(stdout).toContain('data.terraform_remote_state.network.outputs.aws_vpc_main_id');
    expect(readFiles(root)).toEqual(CODE);
  });

  it('writes backends and lists of addresses from a state alone', async () => {
    const work = tempDir();
    await exits(
      0,
      runCli(['generate', '--state', path.join(SHOP, 'terraform.tfstate'), '--out', 'split'], { cwd: work }),
    );
    const lists = Object.entries(readFiles(work)).filter(([name]) => name.endsWith('/addresses.txt'));
    expect(new Set(lists.flatMap(([, text]) => text.trim().split('\n'))).size).toBe(98);
    expect(readFiles(work)['split/network/backend.tf']).toContain('backend "local"');
  });
});

describe('bad input', () => {
  it.each([
    [[], /no state here[\s\S]*--no-state/],
    [['--no-state', '--pin', 'aws_vpc.mian=network'], /aws_vpc\.mian[\s\S]*aws_vpc\.main/],
    [['--no-state', '--engine', '/no/such/engine'], /Cannot run[\s\S]*Install/],
    [['--no-state', '--var', 'nope=SECRET'], /^Error: --var nope: (?![\s\S]*SECRET)/],
    [['--no-state', '--format', 'pdf'], /one of: text/],
  ])('%j exits 1 and says what to do', async (flags, message) => {
    const { stderr, stdout } = await exits(1, runCli(['plan', writeRoot(CODE), ...flags]));
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(stdout).toBe('');
  });
});
