import type { Monolith as Contents } from './estate/monolith.js';
import { loadMonolith } from './io/monolith.js';
import { realOut, writeSplit } from './io/write-split.js';
import type { Placement } from './placement/model.js';
import { place } from './placement/place.js';
import type { SplitPlan } from './split/plan/model.js';
import { generateSplit } from './workflows/generate.js';
import { planSplit } from './workflows/plan.js';

export { type Diagnostic, StatesplitError } from './base/diagnostic.js';
export type { SplitPlan };

/** Each option means what the flag of the same name does. The rules file sets everything else. */
export interface LoadOptions {
  /** A state file, or `false` to work from the code alone. By default it is found as the engine would find it. */
  readonly state?: string | false | undefined;
  /** `terraform`, `tofu` or a path. */
  readonly engine?: string | undefined;
  /** One of the rules' environments. By default all of them are loaded. */
  readonly env?: string | undefined;
  readonly workspace?: string | undefined;
  readonly varFiles?: readonly string[] | undefined;
  /** These win over `varFiles`. */
  readonly vars?: Readonly<Record<string, string>> | undefined;
  /** Each is a file or `KEY=VALUE`. */
  readonly backendConfig?: readonly string[] | undefined;
  /** The path of the rules file. Defaults to `statesplit.yaml` in the directory. */
  readonly rules?: string | undefined;
  /** Each is `GLOB=COMPONENT`. */
  readonly pins?: readonly string[] | undefined;
}

declare const opaque: unique symbol;

/** A handle for `plan` and `generate`. It shows nothing of the state, so it is safe to log. */
export interface Monolith {
  readonly [opaque]: true;
  /** Absolute, with symbolic links resolved. */
  readonly directory: string;
}

export interface Generated {
  readonly plan: SplitPlan;
  /** Relative to `out`, with forward slashes. */
  readonly files: readonly string[];
}

const handles = new WeakMap<Monolith, { readonly contents: Contents; placement?: Promise<Placement> }>();

async function placed(monolith: Monolith): Promise<[Contents, Placement]> {
  const held = handles.get(monolith);
  if (!held) throw new TypeError('Expected the monolith that load() resolves to.');
  held.placement ??= place(held.contents.estate, held.contents.rules);
  return [held.contents, await held.placement];
}

/** Reads a root module, its state and its rules. Changes nothing. */
export async function load(directory: string, options: LoadOptions = {}): Promise<Monolith> {
  const { state, engine, env, workspace, backendConfig, rules, pins: pin, varFiles = [], vars = {} } = options;
  const assignments = [
    ...varFiles.map((file) => ({ file })),
    ...Object.entries(vars).map(([name, value]) => ({ pair: `${name}=${value}` })),
  ];
  const contents = await loadMonolith({
    directory,
    state,
    engine,
    env,
    workspace,
    backendConfig,
    rules,
    pin,
    assignments,
  });
  const monolith = Object.freeze({ directory: contents.directory }) as Monolith;
  handles.set(monolith, { contents });
  return monolith;
}

/** Proposes a split: the data that `plan --format json --no-history` prints. Changes nothing. */
export async function plan(monolith: Monolith): Promise<SplitPlan> {
  return planSplit(...(await placed(monolith)));
}

/** Writes the split that `plan` proposes to the directory `out`, whole or not at all. */
export async function generate(monolith: Monolith, out: string): Promise<Generated> {
  const [contents, placement] = await placed(monolith);
  const generated = await generateSplit(contents, realOut(out), placement);
  writeSplit(generated.files, out, contents.directory);
  return { plan: generated.plan, files: generated.files.map(({ path }) => path) };
}
