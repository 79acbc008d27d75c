// Applies a monolith, splits it through the built CLI, and lets the engine judge the result.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { engineIn, instanceContents, managedInstances, type RawState } from './engine.js';
import { type Files, readFiles, writeFiles, writeRoot } from './files.js';
import { exits, type Result, run, runCli } from './run.js';
import { type Moto, s3Backend, startMoto } from './servers.js';

const PIN_PREFIXES = { net: 'network', db: 'database', app: 'compute', mon: 'monitoring' };
const RANDOM_ID = /^[0-9a-f-]{36}$|^\d{15,}$|^[a-z]+-[0-9a-f]{17}$/;
const SAMPLE_TOKEN = 'SECRET-not-a-real-token';

export interface JudgeOptions {
  engine?: string;
  /** Keeps the state in this moto; `true` starts one. */
  s3?: Moto | boolean;
  /** More flags for `generate`. */
  flags?: readonly string[];
  /** `GLOB=COMPONENT`. By default, blocks named net_*, db_*, app_* and mon_* are pinned, so that references cross. */
  pins?: readonly string[];
}

export interface Monolith {
  engine: string;
  /** Holds `monolith` and, later, `split`. */
  work: string;
  directory: string;
  /** The code and the state as they were applied. */
  code: Record<string, string>;
  state: RawState;
}

export interface Split {
  monolith: Monolith;
  out: string;
  /** `plan.json`. */
  plan: { components: { name: string; keep?: boolean }[]; summary: { crossEdges: number } };
  /** The new roots' directories, in apply order. */
  roots: string[];
  /** What `generate` wrote, and all that the CLI and the scripts have printed so far. */
  written: Record<string, string>;
  printed: string[];
}

const codeOf = (files: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(files).filter(([name]) => /\.(tf|tofu)(\.json)?$/.test(name)));
const joined = (files: Record<string, string>): string => Object.values(files).join('\n');
const keeps = (split: Split): boolean => split.plan.components.some((component) => component.keep);

/** `source` is a directory to copy, or a map of files. */
export async function applyMonolith(source: string | Files, options: JudgeOptions = {}): Promise<Monolith> {
  const { engine = 'terraform', s3 } = options;
  const directory = writeRoot(source);
  if (s3) {
    const moto = s3 === true ? await startMoto() : s3;
    writeFiles(directory, { 'state.tf': s3Backend(await moto.createBucket()) });
  }
  const root = engineIn(engine, directory);
  await root.init();
  await root.apply();
  // moto reports some values only after a second apply, and some providers only after a refresh.
  const code = codeOf(readFiles(directory));
  if (joined(code).includes('"aws_')) await root.apply();
  await (engine === 'tofu' && joined(code).includes('\nephemeral "') ? root.apply() : root.apply('-refresh-only'));
  await root.plansClean();
  return { engine, work: path.dirname(directory), directory, code, state: await root.pull() };
}

function defaultPins({ directory, code }: Monolith): string[] {
  if (fs.existsSync(path.join(directory, 'NO_PINS'))) return [];
  return Object.entries(PIN_PREFIXES)
    .filter(([prefix]) => new RegExp(`[" ]${prefix}_[^\\s."]*"?:? \\{`).test(joined(code)))
    .map(([prefix, component]) => `*.${prefix}_*=${component}`);
}

export async function generate(monolith: Monolith, options: JudgeOptions = {}): Promise<Split> {
  const { pins = defaultPins(monolith), flags = [] } = options;
  const out = path.join(monolith.work, 'split');
  const args = ['--out', out, '--engine', monolith.engine, ...pins.flatMap((pin) => ['--pin', pin]), ...flags];
  const { all } = await exits(0, runCli(['generate', monolith.directory, ...args], { cwd: monolith.work }));
  const written = readFiles(out);
  const plan: Split['plan'] = JSON.parse(written['migration/plan.json']);
  const names = plan.components.map((component) => component.name);
  expect(names.length, 'components').toBeGreaterThan(1);
  expect(names).toEqual(expect.arrayContaining(pins.map((pin) => pin.slice(pin.lastIndexOf('=') + 1))));
  return { monolith, out, plan, roots: names.map((name) => path.join(out, name)), written, printed: [all] };
}

/** Comments marked `KEEP:` survive, no id is frozen into the code, and the roots are as tidy as the monolith. */
export async function expectFaithfulCode({ monolith, out, written }: Split): Promise<void> {
  const generated = joined(codeOf(written));
  const comments = joined(monolith.code).match(/KEEP: [^\r\n]*/g) ?? [];
  const lost = comments.filter((comment) => !generated.includes(comment));
  expect(lost, 'lost comments').toEqual([]);

  const ids = managedInstances(monolith.state).map(({ attributes }) => String(attributes.id));
  const frozen = ids.filter((id) => RANDOM_ID.test(id) && generated.includes(id));
  expect(frozen, 'ids frozen into the code instead of wired').toEqual([]);

  const format = (cwd: string) => run(monolith.engine, ['fmt', '-check', '-diff', '-recursive'], { cwd });
  if ((await format(monolith.directory)).status === 0) await exits(0, format(out));
}

/** `verify` passes, and up to here nothing has touched the monolith. */
export async function verify(split: Split): Promise<void> {
  const { engine, work, directory, code, state } = split.monolith;
  split.printed.push((await exits(0, runCli(['verify', split.out], { cwd: work }))).all);
  expect(codeOf(readFiles(directory)), "the monolith's code").toEqual(code);
  expect(await engineIn(engine, directory).pull(), "the monolith's state").toEqual(state);
}

/** Resolves whatever the exit code. */
export async function runScript(split: Split, name: string, args = ['--yes'], env?: NodeJS.ProcessEnv) {
  const script = path.join(split.out, 'migration', name);
  const result = await run('bash', [script, ...args], { cwd: split.monolith.work, env });
  split.printed.push(result.all);
  return result;
}

export const migrate = (split: Split): Promise<Result> => exits(0, runScript(split, 'migrate.sh'));
export const rollback = (split: Split): Promise<Result> => exits(0, runScript(split, 'rollback.sh'));

/** Every root plans clean, and between them they hold exactly the old instances and outputs. Returns their states. */
export async function expectRootsClean({ monolith, roots }: Split): Promise<RawState[]> {
  const states: RawState[] = [];
  for (const directory of roots) {
    const root = engineIn(monolith.engine, directory);
    await root.init();
    await root.plansClean();
    states.push(await root.pull());
  }
  expect(instanceContents(...states), 'the instances of the new states').toEqual(instanceContents(monolith.state));
  for (const [name, output] of Object.entries(monolith.state.outputs)) {
    const candidates = states.map((state) => state.outputs[name]);
    expect(candidates, `the output ${name}`).toContainEqual(output);
  }
  return states;
}

/** The monolith owns nothing, and its code can no longer plan. */
export async function expectRetired({ monolith }: Split): Promise<void> {
  const root = engineIn(monolith.engine, monolith.directory);
  const left = new Set(instanceContents(await root.pull()));
  const owned = instanceContents(monolith.state).filter((instance) => left.has(instance));
  expect(owned, 'instances that the monolith still owns').toEqual([]);
  await exits(1, root.attempt('plan', '-no-color', '-input=false'));
}

/** The monolith is whole and plans clean, and no new root can plan. */
export async function expectRolledBack({ monolith, plan, out }: Split): Promise<void> {
  const root = engineIn(monolith.engine, monolith.directory);
  await root.plansClean();
  expect(instanceContents(await root.pull()), 'the restored instances').toEqual(instanceContents(monolith.state));
  for (const { name } of plan.components.filter((component) => !component.keep)) {
    await exits(1, engineIn(monolith.engine, path.join(out, name)).attempt('plan', '-no-color', '-input=false'));
  }
}

/** The generated passwords and private keys of a state, and the token that the sample cases use. */
export function secretsOf(state: RawState): string[] {
  const generated = managedInstances(state).flatMap(({ type, attributes }) => {
    if (type === 'random_password') return [String(attributes.result)];
    return type === 'tls_private_key' ? [String(attributes.private_key_pem).split('\n')[1]] : [];
  });
  return [...generated, SAMPLE_TOKEN];
}

/** No secret was printed or written, but to a tfvars file, and no instance key was run as a command. */
export function expectNothingLeaked({ monolith, written, printed }: Split): void {
  const secrets = secretsOf(monolith.state);
  const shown = Object.entries({ ...written, '(printed)': printed.join('\n') });
  const leaks = shown.filter(
    ([name, text]) => !/\.tfvars(\.json)?$/.test(name) && secrets.some((s) => text.includes(s)),
  );
  expect(Object.keys(Object.fromEntries(leaks)), 'places that show a secret').toEqual([]);
  const injected = Object.keys(readFiles(monolith.work)).filter((name) => path.basename(name) === 'INJECTED');
  expect(injected, 'files made by a key that ran as a command').toEqual([]);
}

/** The whole journey. The second migration shows that running it again is harmless. */
export async function judgeSplit(source: string | Files, options: JudgeOptions = {}): Promise<Split> {
  const split = await generate(await applyMonolith(source, options), options);
  await expectFaithfulCode(split);
  await verify(split);
  await migrate(split);
  await migrate(split);
  await expectRootsClean(split);
  // A kept component goes on living in the monolith's state.
  if (!keeps(split)) await expectRetired(split);
  await rollback(split);
  await expectRolledBack(split);
  expectNothingLeaked(split);
  return split;
}
