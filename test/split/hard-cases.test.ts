import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it } from 'vitest';
import {
  applyMonolith,
  casePath,
  engineIn,
  exits,
  needs,
  readFiles,
  run,
  runCli,
  tempDir,
  writeFiles,
} from '../support/index.js';
import { expectOnlyMoves, journey } from './journey.js';

// Each case runs on one engine, in turn, to keep the suite short.
describe.runIf(needs('terraform', 'tofu'))('hard cases', () => {
  it.each([
    ['marks', 'terraform'],
    ['expressions', 'tofu'],
    ['clashes', 'terraform'],
  ])('splits %s on %s', async (name, engine) => {
    await journey(casePath(name), { engine });
  });

  it('splits what only OpenTofu has', async () => {
    const { written } = await journey(casePath('opentofu'), { engine: 'tofu', nests: false });
    expect(written['migration/report.md']).toContain('this engine does not load it');
  });

  it('keeps every kind of path working', async () => {
    const files = Object.entries(readFiles(casePath('paths'))).map(([name, text]) => [
      path.posix.relative('root', name),
      text,
    ]);
    const { written } = await journey(Object.fromEntries(files), { engine: 'tofu', nests: false });
    expect(written['compute/scripts/announce.sh']).toBeDefined();
    expect(written['monitoring/modules/writer/main.tf']).toBeDefined();
    expect(written['monitoring/modules/reader/main.tf']).toBeUndefined();
    expect(written['database/secrets/db.txt']).toBeUndefined();
  });

  it('judges a git module from what init downloaded', async () => {
    const repository = writeFiles(tempDir(), readFiles(path.join(casePath('marks'), 'modules/vault')));
    const git = (...args) =>
      exits(0, run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: repository }));
    await git('init', '-q', '-b', 'main');
    await git('add', '.');
    await git('commit', '-qm', 'Add the module');
    const code = `module "db_vault" {
  source = "git::${pathToFileURL(repository)}?ref=main"
  token  = "plain"
}

resource "terraform_data" "app_client" {
  input = [module.db_vault.partly, module.db_vault.nothing, module.db_vault.implied]
}
`;
    await journey({ 'main.tf': code }, { engine: 'terraform' });
  });

  it('splits a nested root by module afterwards', async () => {
    const { out, root } = await expectOnlyMoves(await applyMonolith(casePath('secrets'), { engine: 'tofu' }));
    await root.must('apply', '-input=false', 'moves.tfplan');
    const split = path.join(tempDir(), 'split');
    await exits(0, runCli(['generate', out, '--out', split, '--by', 'module', '--engine', 'tofu']));
    await exits(0, run('bash', [path.join(split, 'migration/migrate.sh'), '--yes']));
    const { components } = JSON.parse(readFiles(split)['migration/plan.json']);
    expect(components.map(({ name }) => name).sort()).toEqual(['compute', 'database', 'monitoring', 'network']);
    await engineIn('tofu', path.join(split, 'monitoring')).plansClean();
  });
});
