import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startInTerminal } from '../../scripts/pseudo-terminal.js';
import { needs, REPO, tempDir, writeFiles } from '../support/index.js';

const SHOP = path.join(REPO, 'examples', 'shop');

function shell() {
  const home = writeFiles(tempDir(), { 'infra/main.tf': '' });
  fs.mkdirSync(path.join(home, 'bin'));
  fs.symlinkSync(path.join(REPO, 'bin', 'run.js'), path.join(home, 'bin', 'statesplit'));
  // The autocomplete plugin does not quote the path of its cache, so that one has no space.
  const cache = fs.mkdtempSync(path.join(path.dirname(home), 'statesplit-cache-'));
  const env = { HOME: home, XDG_CACHE_HOME: cache, PATH: `${home}/bin:${process.env.PATH}`, SHOP };
  const terminal = startInTerminal(['bash', '--norc', '--noprofile'], { cwd: home, env, rows: 100 });
  onTestFinished(() => {
    terminal.close();
    fs.rmSync(cache, { recursive: true, force: true });
  });
  const enter = (line: string) => terminal.press(line, 'Enter');
  return { ...terminal, home, enter };
}

describe.runIf(needs('tmux', 'bash'))('on a terminal', () => {
  it('completes commands, paths, flags and their choices', async () => {
    const { enter, press, see } = shell();
    enter('statesplit autocomplete bash >/dev/null; eval "$(statesplit autocomplete script bash)"; echo ready $?');
    await see('ready 0');
    press('statesplit pl', 'Tab', 'in', 'Tab', ' --form', 'Tab', 'ht', 'Tab', '--meth', 'Tab', 'BSpace', '=im', 'Tab');
    expect(await see('--method=import')).toContain('statesplit plan infra/ --format html --method=import');
  });

  it('asks nothing about a mistyped command', async () => {
    const { enter, see } = shell();
    enter('statesplit genrate; echo status $?');
    expect(await see('status 1')).toContain('Did you mean generate?');
  });

  it('shows progress while the main thread is blocked, and leaves none behind', async () => {
    const { enter, see, home, transcript } = shell();
    // Reading a named pipe blocks until the test writes to it.
    execFileSync('mkfifo', [path.join(home, 'state')]);
    enter('statesplit plan "$SHOP" --state state; echo status $?');
    await see(/^[|/\\-] Reading the code and the state \d+s$/m);
    fs.writeFileSync(path.join(home, 'state'), fs.readFileSync(path.join(SHOP, 'terraform.tfstate')));
    await see('status 0');
    expect(transcript()).toContain('network');
    expect(transcript()).not.toMatch(/Reading the code|Placing \d+ units|Working out|Preparing the report/);
  });
});
