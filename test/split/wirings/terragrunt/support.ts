import { expect } from 'vitest';
import {
  applyMonolith,
  exits,
  expectFaithfulCode,
  expectNothingLeaked,
  type Files,
  generate,
  type JudgeOptions,
  migrate,
  run,
  type Split,
  verify,
} from '../../../support/index.js';

export function terragrunt({ out, monolith }: Split, ...args: string[]) {
  const options = { cwd: out, env: { TG_TF_PATH: monolith.engine } };
  return run('terragrunt', ['run', '--all', '--non-interactive', '--no-color', '--', ...args], options);
}

export async function expectNoChanges(split: Split): Promise<void> {
  const { all } = await exits(0, terragrunt(split, 'plan', '-detailed-exitcode'));
  expect(all.match(/No changes\./g)).toHaveLength(split.roots.length);
}

/** Splits with Terragrunt wiring, migrates, and lets Terragrunt judge. */
export async function judgeUnits(source: string | Files, options: JudgeOptions = {}): Promise<Split> {
  const flags = ['--wiring', 'terragrunt', ...(options.flags ?? [])];
  const split = await generate(await applyMonolith(source, options), { ...options, flags });
  await expectFaithfulCode(split);
  await verify(split);
  await migrate(split);
  expectNothingLeaked(split);
  await expectNoChanges(split);
  return split;
}
