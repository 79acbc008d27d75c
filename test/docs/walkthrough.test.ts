import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startInTerminal } from '../../scripts/pseudo-terminal.js';
import { exits, needs, REPO, readFiles, run, tempDir, toolPath } from '../support/index.js';

const pages = [
  'README.md',
  ...fs
    .readdirSync(path.join(REPO, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (page) => fs.readFileSync(path.join(REPO, page), 'utf8');

describe.runIf(needs('terraform', 'tmux', 'git'))('the walkthrough', () => {
  it('runs as it is written, from the wizard to finish', async () => {
    const clone = tempDir();
    fs.cpSync(path.join(REPO, 'examples/repository'), path.join(clone, 'examples/repository'), { recursive: true });
    const blocks = [...read('docs/walkthrough.md').matchAll(/```bash\n([^`]*)```/g)].map(([, block]) => block);
    const script = (some) => ['-c', `set -e\nstatesplit() { node "$CLI" "$@"; }\n${some.join('')}`];
    const author = { NAME: 'Test Author', EMAIL: 'author@example.invalid' };
    const env = { CLI: path.join(REPO, 'bin/run.js'), GIT_CONFIG_GLOBAL: '/dev/null' };
    for (const [key, value] of Object.entries(author)) env[`GIT_AUTHOR_${key}`] = env[`GIT_COMMITTER_${key}`] = value;
    const cwd = path.join(clone, 'out/repository');
    await exits(0, run('bash', script(blocks.slice(0, 1)), { cwd: clone, env }));

    const wizard = startInTerminal(['bash', ...script(blocks.slice(1, 2))], { cwd, env, tmuxPath: toolPath('tmux') });
    onTestFinished(wizard.close);
    const questions = [
      'Split them all?',
      'Is this what',
      'How do you want to cut?',
      'What next?',
      'Is this how',
      'Generate the',
      'Verify the split',
    ];
    for (const question of questions) await wizard.answer(question);
    await wizard.see('[exit 0]');

    const { stdout } = await exits(0, run('bash', script(blocks.slice(2)), { cwd, env }));
    expect(stdout).toMatch(/apps\/billing\/main\.tf:8[\s\S]*Makefile:4,5/);
    const files = readFiles(cwd);
    expect(Object.keys(files).filter((name) => name.startsWith('infra/'))).toEqual(['infra/modules/vpc/main.tf']);
    expect(files['stacks/database/database.tf']).toContain('Ask the data team');
    expect(files['stacks/compute/.tflint.hcl']).toBe(read('examples/repository/infra/.tflint.hcl'));
    expect(files['atlantis.yaml'].match(/dir: stacks\//g)).toHaveLength(9);
  });
});

it.each(pages)('%s links only to files that exist', (page) => {
  const targets = [...read(page).matchAll(/\]\((?!https?:|#)([^)#\s]+)/g)].map(([, target]) => target);
  expect(targets.filter((target) => !fs.existsSync(path.join(REPO, path.dirname(page), target)))).toEqual([]);
});
