import fs from 'node:fs';
import path from 'node:path';
import type { CheckReport } from '../../src/base/findings.js';
import { exits, type RunOptions, runCli } from '../support/index.js';

export async function checkJson(status: number, args: string[], options?: RunOptions): Promise<CheckReport> {
  return JSON.parse((await exits(status, runCli(['check', '--format', 'json', ...args], options))).stdout);
}

/** Every entry under a directory with the time of its last change, so that even a file made and removed shows. */
export function footprint(directory: string): string[] {
  const names = ['.', ...fs.readdirSync(directory, { recursive: true, encoding: 'utf8' })].sort();
  return names.map((name) => `${name} ${fs.lstatSync(path.join(directory, name)).mtimeMs}`);
}
