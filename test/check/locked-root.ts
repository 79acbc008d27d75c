import os from 'node:os';
import { engineIn, holdLock, writeRoot } from '../support/index.js';
import { checkJson } from './cli.js';

export const FREE = 'The state is not locked.';
export const HOLDER = new RegExp(`^The state is locked by \\S+@${os.hostname()} for apply, and has been for \\w`);

export async function appliedRoot(engine: string, backend: string, workspace?: string) {
  const directory = writeRoot({ 'state.tf': backend, 'main.tf': 'resource "terraform_data" "a" {}\n' });
  const root = engineIn(engine, directory);
  await root.init();
  if (workspace) await root.must('workspace', 'new', workspace);
  await root.apply();
  const check = (status: number, ...flags: string[]) => checkJson(status, [directory, '--engine', engine, ...flags]);
  return {
    root,
    check,
    hold: () => holdLock(engine, directory, '-replace=terraform_data.a'),
    held: async (...flags: string[]) => (await check(2, ...flags)).findings.find(({ code }) => code === 'lock-held'),
  };
}
