import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { exits, needs, REPO, run, tempDir } from '../support/index.js';

const pages = [
  'README.md',
  ...fs
    .readdirSync(path.join(REPO, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (page) => fs.readFileSync(path.join(REPO, page), 'utf8');

describe.runIf(needs('terraform'))('the walkthrough', () => {
  it('runs as it is written', async () => {
    const clone = tempDir();
    fs.cpSync(path.join(REPO, 'examples/starter/main.tf'), path.join(clone, 'examples/starter/main.tf'));
    const commands = [...read('docs/walkthrough.md').matchAll(/```bash\n([^`]*)```/g)].map(([, block]) => block);
    const script = `set -e\nstatesplit() { node "$CLI" "$@"; }\n${commands.join('')}`;
    const { stdout } = await exits(
      0,
      run('bash', ['-c', script], { cwd: clone, env: { CLI: path.join(REPO, 'bin/run.js') } }),
    );
    expect(stdout).toContain('9 instances into 4 roots');
  });
});

it.each(pages)('%s links only to files that exist', (page) => {
  const targets = [...read(page).matchAll(/\]\((?!https?:|#)([^)#\s]+)/g)].map(([, target]) => target);
  expect(targets.filter((target) => !fs.existsSync(path.join(REPO, path.dirname(page), target)))).toEqual([]);
});
