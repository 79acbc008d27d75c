// How long the wizard takes to redraw around a move, in a real pseudo-terminal. Usage: node bench/wizard.js [UNITS]
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { startWizard } from '../scripts/pseudo-terminal.js';

const UNITS = Number(process.argv[2] ?? 500);
const MOVES = 12;
const BUDGET_MS = 500;
/** From the ground up. Every other type is one that no layer claims. */
const TYPES = [
  ['aws_subnet', 'aws_security_group'],
  ['aws_db_instance', 'aws_kms_key'],
  ['aws_instance', 'aws_iam_role'],
  ['aws_cloudwatch_metric_alarm', 'random_id'],
];

const typeOf = (unit) => TYPES[Math.floor((unit * TYPES.length) / UNITS)][unit % 2];
const addressOf = (unit) => `${typeOf(unit)}.u${unit}`;

/** Each unit reads two near it and one anywhere below it. */
function monolith() {
  let seed = 1;
  const below = (limit) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  return Array.from({ length: UNITS }, (_, unit) => {
    const near = () => unit - 1 - below(Math.min(unit, 10));
    const reads = unit === 0 ? [] : [near(), near(), below(unit)].map((other) => `${addressOf(other)}.id`);
    return `resource "${typeOf(unit)}" "u${unit}" {\n  ids = [${reads.join(', ')}]\n}\n`;
  }).join('\n');
}

const directory = mkdtempSync(join(tmpdir(), 'wizard-bench-'));
writeFileSync(join(directory, 'main.tf'), monolith());
const wizard = startWizard(['--no-state', '--by', 'layer'], { cwd: directory, rows: 40 });
const times = new Map();

async function timed(name, key, expected) {
  const start = performance.now();
  wizard.press(key);
  const screen = await wizard.see(expected, 1);
  times.set(name, [...(times.get(name) ?? []), performance.now() - start]);
  return screen;
}

try {
  await wizard.answer('Is this what you want to split?');
  for (let move = 0; move < MOVES; move++) {
    const address = addressOf(Math.floor(((move + 0.5) * UNITS) / MOVES));
    await wizard.see('? What next?');
    await timed('a cursor key (the floor)', 'Down', '> Move units');
    await timed('list the units', 'Enter', '? Which units?');
    await wizard.type('Which units?', address);
    await timed('preview every destination', 'Enter', `? Move ${address} to`);
    const screen = await timed('move, or explain the cycle', 'Enter', /\? What next\?|\? Move th.* too\?/);
    if (screen.includes('? What next?')) continue;
    await wizard.type('Move th', 'yes');
    await timed('move with what must follow', 'Enter', '? What next?');
  }
} finally {
  wizard.close();
  rmSync(directory, { recursive: true });
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const floor = median([...times.values()][0]);
console.log(
  `${UNITS} units; ${cpus().length} x ${cpus()[0].model}; load ${loadavg()[0].toFixed(1)}; Node ${process.version}`,
);
console.table(
  Object.fromEntries(
    Array.from(times, ([name, values]) => [
      name,
      {
        runs: values.length,
        'median ms': Math.round(median(values)),
        'worst ms': Math.round(Math.max(...values)),
        'median / floor': Number((median(values) / floor).toFixed(1)),
        [`worst / ${BUDGET_MS} ms`]: Number((Math.max(...values) / BUDGET_MS).toFixed(2)),
      },
    ]),
  ),
);
