import { exits, type Result, run } from './run.js';

export interface RawState {
  serial: number;
  lineage: string;
  outputs: Record<string, unknown>;
  resources: {
    mode: string;
    type: string;
    name: string;
    module?: string;
    instances: { index_key?: string | number; status?: string; attributes: Record<string, unknown> }[];
  }[];
}

/** An engine in one directory. All but `attempt` fail unless the engine exits 0. */
export function engineIn(engine: string, cwd: string, env?: NodeJS.ProcessEnv) {
  const attempt = (...args: string[]): Promise<Result> => run(engine, args, { cwd, env });
  const must = async (...args: string[]): Promise<string> => (await exits(0, attempt(...args))).stdout;
  const quiet = ['-no-color', '-input=false'];
  return {
    attempt,
    /** Resolves to stdout. */
    must,
    init: (...args: string[]) => must('init', ...quiet, ...args),
    apply: (...args: string[]) => must('apply', ...quiet, '-auto-approve', '-parallelism=40', ...args),
    plansClean: (...args: string[]) => must('plan', ...quiet, '-detailed-exitcode', ...args),
    pull: async (): Promise<RawState> => parseState(await must('state', 'pull')),
  };
}

/** Long numbers become strings, so that rounding cannot hide a change. `check_results` comes in random order, and is left out. */
export function parseState(text: string): RawState {
  const token = /"(?:[^"\\]|\\.)*"|-?\d[\d.]{15,}/g;
  const { check_results, ...state } = JSON.parse(
    text.replace(token, (found) => (found.startsWith('"') ? found : `"#${found}"`)),
  );
  return state;
}

export function managedInstances(...states: RawState[]) {
  return states
    .flatMap((state) => state.resources ?? [])
    .filter((resource) => resource.mode === 'managed')
    .flatMap(({ type, instances }) => instances.map((instance) => ({ ...instance, type })));
}

/** One sorted line per instance. Addresses are left out, since a split may rename, and so is a field that always moves. */
export function instanceContents(...states: RawState[]): string[] {
  return managedInstances(...states)
    .map(({ type, index_key, status, attributes }) =>
      JSON.stringify([type, index_key, status, { ...attributes, latest_restorable_time: null }]),
    )
    .sort();
}
