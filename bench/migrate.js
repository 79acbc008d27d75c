// Sets a whole `migrate.sh --fast` beside one plan of the monolith, and a large value beside a smaller one.
// See docs/migration.md. Usage: npm run bench:migrate -- [--instances 2000] [--rounds 3] [--engine terraform]
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { enterToolchain, findTool } from '../scripts/toolchain.js';
import { GNU_TIME, measure, medians } from './speed/measure.js';

const CLI = fileURLToPath(new URL('../bin/run.js', import.meta.url));
const COMPONENTS = ['network', 'database', 'compute', 'monitoring'];
const PER_BLOCK = 10;

const { values: options } = parseArgs({
  options: {
    instances: { type: 'string', default: '2000' },
    rounds: { type: 'string', default: '3' },
    engine: { type: 'string', default: 'terraform' },
  },
});
const { engine } = options;

/** Each block reads its like in the component before. */
function chainedCode(instances) {
  const blocks = COMPONENTS.flatMap((component, layer) =>
    Array.from({ length: Math.ceil(instances / PER_BLOCK / COMPONENTS.length) }, (_, at) => {
      const parent = layer === 0 ? '"none"' : `terraform_data.${COMPONENTS[layer - 1]}_${at}[0].id`;
      const input = `{ name = "${component}-${at}-\${count.index}", parent = ${parent} }`;
      return `resource "terraform_data" "${component}_${at}" {\n  count = ${PER_BLOCK}\n  input = ${input}\n}\n`;
    }),
  );
  return blocks.join('\n');
}

const largeValue = (text) => ({
  'value.txt': text,
  'main.tf': `resource "terraform_data" "network_a" {}\n\nresource "terraform_data" "compute_b" {\n  input = file("value.txt")\n}\n`,
});

/** Applies and splits a monolith. Returns a function that measures a command in a fresh copy of both. */
function prepare(scratch, files) {
  const cwd = fs.mkdtempSync(path.join(scratch, 'estate-'));
  fs.mkdirSync(path.join(cwd, 'monolith'));
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(cwd, 'monolith', name), text);
  const run = (command, ...args) => execFileSync(command, args, { cwd, stdio: ['ignore', 'ignore', 'pipe'] });
  run(engine, '-chdir=monolith', 'init');
  run(engine, '-chdir=monolith', 'apply', '-auto-approve');
  const pins = COMPONENTS.filter((name) => files['main.tf'].includes(`"${name}_`)).map(
    (name) => `--pin=*.${name}_*=${name}`,
  );
  run(process.execPath, CLI, 'generate', 'monolith', '--out', 'split', '--engine', engine, ...pins);
  return (command, ...args) => {
    const copy = fs.mkdtempSync(path.join(scratch, 'run-'));
    fs.cpSync(cwd, copy, { recursive: true });
    return measure(copy, command, args);
  };
}

function compare(what, limit, jobs) {
  const [[small, first], [large, second]] = Object.entries(medians(jobs, Number(options.rounds)));
  const ratio = second.cpu / first.cpu;
  const times = `${large} ${second.cpu.toFixed(1)} s ÷ ${small} ${first.cpu.toFixed(1)} s`;
  console.log(`${what}: ${times} = ${ratio.toFixed(1)}, at most ${limit}`);
  if (ratio > limit) process.exitCode = 1;
}

if (!GNU_TIME) throw new Error('This benchmark needs GNU time.');
enterToolchain();
process.env.STATESPLIT = CLI;
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'statesplit-bench-'));
try {
  const version = execFileSync(engine, ['version'], { encoding: 'utf8' }).split('\n')[0];
  console.log(`${os.cpus()[0]?.model}, ${os.availableParallelism()} cores; ${version}; CPU time`);
  const estate = prepare(scratch, { 'main.tf': chainedCode(Number(options.instances)) });
  compare(`${options.instances} instances`, 6, {
    'one plan': () => estate(engine, '-chdir=monolith', 'plan', '-detailed-exitcode'),
    'migrate.sh --fast': () => estate('bash', 'split/migration/migrate.sh', '--yes', '--fast'),
  });
  const [small, large] = [36_000, 144_000].map((count) => prepare(scratch, largeValue('{"a":"b"},'.repeat(count))));
  // Of the usual awks, only mawk is slow to read a long line.
  fs.symlinkSync(findTool('mawk'), path.join(scratch, 'awk'));
  process.env.PATH = `${scratch}${path.delimiter}${process.env.PATH}`;
  compare('A dry run under mawk, with JSON text in one attribute', 5, {
    '0.36 MB': () => small('bash', 'split/migration/migrate.sh', '--dry-run'),
    '1.44 MB': () => large('bash', 'split/migration/migrate.sh', '--dry-run'),
  });
} finally {
  fs.rmSync(scratch, { recursive: true });
}
