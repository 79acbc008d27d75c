import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { NO_RULES } from '../estate/rules/model.js';
import type { RootInvocation } from '../split/migration/model.js';
import { type LoadedRoot, type LoadOptions, loadRoot } from './root.js';

export type InvokeOptions = Pick<LoadOptions, 'engine' | 'rememberedEngine' | 'assignments' | 'backendConfig'>;

/** A root as one environment runs it. The values of `--var` may be missing from a clone, and seldom matter here. */
export function loadAs(
  directory: string,
  { workspace, varFiles, backendConfig }: RootInvocation,
  options: InvokeOptions,
): Promise<LoadedRoot> {
  const files = varFiles.filter((file) => existsSync(resolve(directory, file))).map((file) => ({ file }));
  return loadRoot({
    ...{ directory, workspace, rules: NO_RULES, engine: options.engine, rememberedEngine: options.rememberedEngine },
    assignments: [...files, ...(options.assignments ?? [])],
    backendConfig: [...backendConfig, ...(options.backendConfig ?? [])],
  });
}
