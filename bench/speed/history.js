import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const COMMITS = 400;
const BLOCK = /^(?:resource|module) .*\{\n/gm;

/** Makes an estate a git repository. Each commit changes one block, and together they lead to the code as it is. */
export function writeHistory(directory) {
  const names = fs.readdirSync(directory).filter((name) => name.endsWith('.tf'));
  const texts = new Map(names.map((name) => [name, fs.readFileSync(path.join(directory, name), 'utf8')]));
  const withBlocks = names.filter((name) => texts.get(name).search(BLOCK) >= 0);
  const commits = [];
  // Newest first: each step back adds an argument, which the commit then takes away.
  for (let step = 0; step < COMMITS; step++) {
    const name = withBlocks[(step * 7) % withBlocks.length];
    const text = texts.get(name);
    const blocks = [...text.matchAll(BLOCK)];
    const { index, 0: opening } = blocks[(step * 13) % blocks.length];
    commits.push([[name, text]]);
    texts.set(name, `${text.slice(0, index)}${opening}  old_${step} = true\n${text.slice(index + opening.length)}`);
  }
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const stream = [[...texts], ...commits.reverse()].map((files, second) => {
    const changes = files.map(([name, text]) => `M 100644 inline ${name}\n${data(text)}`);
    return `commit refs/heads/main\ncommitter bench <> ${second} +0000\n${data('Change')}${changes.join('')}`;
  });
  execFileSync('git', ['init', '--quiet', '--initial-branch=main'], { cwd: directory });
  execFileSync('git', ['fast-import', '--quiet'], { cwd: directory, input: stream.join('') });
}
