// Sets a whole `migrate.sh --fast` beside one plan of the monolith, and a large value beside a smaller one.
// See docs/migration.md. Usage: npm run bench:migrate -- [--instances 2000] [--rounds 3] [--engine terraform]
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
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
const REGISTRY = engine === 'tofu' ? 'registry.opentofu.org' : 'registry.terraform.io';

/**
 * Blocks of ten instances. Each reads the first block of its component, and that reads the first of the component before.
 * The state is written here, since the local backend rewrites its whole file for each object that it creates.
 */
function layeredEstate(instances) {
  const blocks = COMPONENTS.flatMap((component, layer) =>
    Array.from({ length: Math.ceil(instances / PER_BLOCK / COMPONENTS.length) }, (_, at) => ({
      name: `${component}_${at}`,
      above: COMPONENTS.slice(0, at === 0 ? layer : layer + 1).map((name) => `${name}_0`),
    })),
  );
  const code = blocks.map(({ name, above }) => {
    const parent = above.length === 0 ? '"none"' : `null_resource.${above.at(-1)}[0].id`;
    return `resource "null_resource" "${name}" {\n  count = ${PER_BLOCK}\n  triggers = { index = count.index, parent = ${parent} }\n}\n`;
  });
  const resources = blocks.map(({ name, above }) => ({
    ...{ mode: 'managed', type: 'null_resource', name, provider: `provider["${REGISTRY}/hashicorp/null"]` },
    instances: Array.from({ length: PER_BLOCK }, (_, index) => ({
      index_key: index,
      schema_version: 0,
      attributes: {
        id: `${name}-${index}`,
        triggers: { index: String(index), parent: above.length === 0 ? 'none' : `${above.at(-1)}-0` },
      },
      dependencies: above.map((other) => `null_resource.${other}`).sort(),
    })),
  }));
  const state = { version: 4, terraform_version: '1.3.0', serial: 1, lineage: randomUUID(), outputs: {}, resources };
  return { 'main.tf': code.join('\n'), 'terraform.tfstate': JSON.stringify(state) };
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
  if (!files['terraform.tfstate']) run(engine, '-chdir=monolith', 'apply', '-auto-approve');
  const pins = COMPONENTS.filter((name) => files['main.tf'].includes(`"${name}_`)).map(
    (name) => `--pin=*.${name}_*=${name}`,
  );
  run(process.execPath, CLI, 'generate', 'monolith', '--out', 'split', '--engine', engine, ...pins);
  return (command, ...args) => {
    const copy = fs.mkdtempSync(path.join(scratch, 'run-'));
    fs.cpSync(cwd, copy, { recursive: true, verbatimSymlinks: true });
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
  const estate = prepare(scratch, layeredEstate(Number(options.instances)));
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
