import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { StatesplitError } from '../../../src/base/diagnostic.js';
import { NO_RULES, type Rules } from '../../../src/estate/rules/model.js';
import { survey } from '../../../src/estate/survey.js';
import { diskTree } from '../../../src/io/source-tree.js';
import { isCodeFile } from '../../../src/terraform/config/files.js';
import { loadConfiguration } from '../../../src/terraform/config/load.js';
import { readState } from '../../../src/terraform/state/read.js';
import { engineIn, type Files, managedInstances, writeFiles, writeRoot } from '../../support/index.js';

export const renames = (pairs: Record<string, string>): Rules['renames'] =>
  Object.entries(pairs).map(([from, to], at) => ({ from, to, where: `statesplit.yaml:${at + 2}` }));

export function surveyOf(source: string | Files, rules: Partial<Rules> = {}) {
  const directory = typeof source === 'string' ? source : writeRoot(source);
  const inputs = { tree: diskTree(directory), engine: 'terraform' as const };
  const file = path.join(directory, 'terraform.tfstate');
  const state = fs.existsSync(file) ? readState(fs.readFileSync(file), file) : undefined;
  const found = survey({
    inputs,
    config: loadConfiguration(inputs),
    states: [state],
    rules: { ...NO_RULES, ...rules },
  });
  const text = found.config?.root.files.map((one) => one.text).join('\n') ?? '';
  return { ...found, text, addresses: found.estate.units.map((unit) => unit.address) };
}

export function problemsOf(source: string | Files, rules: Partial<Rules>) {
  try {
    surveyOf(source, rules);
  } catch (error) {
    if (error instanceof StatesplitError) return error.diagnostics;
    throw error;
  }
  return [];
}

export async function applied(engine: string, source: string | Files) {
  const directory = writeRoot(source);
  const root = engineIn(engine, directory);
  await root.init();
  await root.apply();
  return { directory, root };
}

/** Replaces the root's code with the refactored code, and requires a plan that changes only addresses. */
export async function expectOnlyMoves(
  { directory, root }: Awaited<ReturnType<typeof applied>>,
  rules: Partial<Rules>,
  others: string[] = [],
) {
  const found = surveyOf(directory, rules);
  const before = managedInstances(await root.pull());
  for (const name of fs.readdirSync(directory).filter(isCodeFile)) fs.rmSync(path.join(directory, name));
  const files = found.config?.root.files ?? [];
  writeFiles(
    directory,
    Object.fromEntries(files.map((file, at) => [`${100 + at}_${path.basename(file.path)}`, file.text])),
  );
  await root.init();
  await root.must('plan', '-no-color', '-input=false', '-out=flat.plan');
  const plan = JSON.parse(await root.must('show', '-json', 'flat.plan'));
  const resources = plan.resource_changes.filter(({ mode }) => mode === 'managed');
  const changes = [
    ...resources.map(({ address, change }) => [address, change]),
    ...Object.entries(plan.output_changes ?? {}),
  ];
  const changed = changes.filter(([, { actions }]) => actions.join() !== 'no-op');
  expect(changed.map(([address, { actions }]) => `${actions} ${address}`).sort()).toEqual(others);
  expect(resources).toHaveLength(before.length);
  const providers = plan.configuration.root_module.resources.map((one) => [one.address, one.provider_config_key]);
  return { ...found, plan, providers: Object.fromEntries(providers) };
}
