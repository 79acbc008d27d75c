// The values of `--var`, `--var-file` and `--backend-config`, some of which name files.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Assignment } from '../terraform/config/value-files.js';

export function pairsAndFiles(assignments: readonly Assignment[] = []): { vars: string[]; varFiles: string[] } {
  return {
    vars: assignments.flatMap((one) => ('pair' in one ? one.pair : [])),
    varFiles: assignments.flatMap((one) => ('file' in one ? one.file : [])),
  };
}

/** The name in `NAME=VALUE`. */
export function nameInPair(pair: string): string {
  return pair.replace(/=.*/s, '');
}

export function mapVarFiles(
  assignments: readonly Assignment[] | undefined,
  map: (path: string) => string,
): Assignment[] {
  return (assignments ?? []).map((one) => ('file' in one ? { file: map(one.file) } : one));
}

export function mapBackendFiles(items: readonly string[] | undefined, map: (path: string) => string): string[] {
  return (items ?? []).map((item) => (item.includes('=') ? item : map(item)));
}

/** The engine reads a relative path from the root. One that is only found from here is accepted too. */
export function findGivenFile(directory: string, path: string): string | undefined {
  return [resolve(directory, path), resolve(path)].find((candidate) => existsSync(candidate));
}

/** The values in the `TF_VAR_` variables of an environment, by name. */
export function variablesIn(env: NodeJS.ProcessEnv): Map<string, string> {
  const entries = Object.entries(env).filter(([name]) => name.startsWith('TF_VAR_'));
  return new Map(entries.map(([name, value = '']) => [name.slice('TF_VAR_'.length), value]));
}
