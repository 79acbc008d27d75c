// Runs a program in a real pseudo-terminal, on a tmux server of its own. For tests, benchmarks and pictures.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const CLI = fileURLToPath(new URL('../bin/run.js', import.meta.url));
const PATIENCE_MS = 120_000;

export function startWizard(args, options) {
  return startInTerminal([process.execPath, CLI, 'wizard', ...args], options);
}

export function startInTerminal(command, { cwd, env = {}, rows = 24, tmuxPath = 'tmux' }) {
  const home = mkdtempSync(join(tmpdir(), 'pty-'));
  const server = ['-u', '-f', '/dev/null', '-S', join(home, 's')];
  const options = { encoding: 'utf8', env: { ...process.env, ...env }, stdio: 'pipe' };
  const tmux = (...words) => execFileSync(tmuxPath, [...server, ...words], options);
  // The shell outlives the program, and a Ctrl+C, to show the exit code.
  const shell = ['sh', '-c', 'trap : INT; "$@"; echo "[exit $?]"; read -r _', 'sh'];
  const size = ['-x', '80', '-y', String(rows)];
  tmux('new-session', '-d', ...size, '-c', cwd, ...shell, ...command);

  const screen = (...flags) => tmux('capture-pane', '-p', ...flags);
  const press = (...keys) => tmux('send-keys', ...keys);

  /** Resolves with the screen once it shows the text. */
  async function see(expected, pauseMs = 25) {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      const shown = screen();
      if (typeof expected === 'string' ? shown.includes(expected) : expected.test(shown)) return shown;
      if (/\[exit \d+\]/.test(shown) || Date.now() > deadline) throw new Error(`Expected ${expected} on:\n${shown}`);
      await sleep(pauseMs);
    }
  }

  /** Waits for a question, and types into it. */
  async function type(question, text) {
    await see(`? ${question}`);
    if (text === '') return;
    press('-l', '--', text);
    await see(new RegExp(`^\\? ${literal(question)}.* ${literal(text)}$`, 'm'));
  }

  async function answer(question, text = '') {
    await type(question, text);
    press('Enter');
  }

  function close() {
    spawnSync(tmuxPath, [...server, 'kill-server']);
    rmSync(home, { recursive: true, force: true });
  }

  return { screen, press, see, type, answer, close, transcript: () => screen('-J', '-S', '-') };
}

function literal(text) {
  return text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
}
