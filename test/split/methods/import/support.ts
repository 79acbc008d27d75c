import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { engineIn, exits, managedInstances, run, runScript, type Split } from '../../../support/index.js';

/** Runs the shell block of one step of the runbook, as an operator would. */
async function runStep({ out, written }: Split, heading: string): Promise<void> {
  const [, block] =
    new RegExp(`## ${heading}[^]*?\`\`\`sh\\n([^]*?)\`\`\``).exec(written['migration/RUNBOOK.md']) ?? [];
  await exits(0, run('bash', ['-ec', block], { cwd: path.join(out, 'migration') }));
}

/** Applies a saved plan, and gives each action in it with the addresses that get it. */
export async function applyActions(engine: string, directory: string): Promise<Record<string, string[]>> {
  const root = engineIn(engine, directory);
  await root.init();
  await root.must('plan', '-input=false', '-out=step.tfplan');
  const { resource_changes: changes = [] } = JSON.parse(await root.must('show', '-json', 'step.tfplan'));
  const actions: Record<string, string[]> = {};
  for (const { address, mode, change } of changes) {
    const name = change.actions.join();
    const action = name === 'no-op' && change.importing ? 'import' : name;
    if (mode === 'managed' && action !== 'no-op') actions[action] = [...(actions[action] ?? []), address];
  }
  const unexpected = Object.entries(actions).filter(([action]) => action !== 'import' && action !== 'forget');
  expect(unexpected, `changes in ${path.basename(directory)}`).toEqual([]);
  await root.must('apply', '-input=false', 'step.tfplan');
  fs.rmSync(path.join(directory, 'step.tfplan'));
  return actions;
}

/** Follows the runbook to its end. Returns the addresses that were imported. */
export async function followRunbook(split: Split): Promise<string[]> {
  const { engine, directory, state } = split.monolith;
  const monolith = engineIn(engine, directory);
  const stored = () => fs.readFileSync(path.join(directory, 'terraform.tfstate'), 'utf8');
  const before = stored();
  await exits(0, runScript(split, 'hand-over.sh'));
  const imported: string[] = [];
  for (const root of split.roots) imported.push(...((await applyActions(engine, root)).import ?? []));
  expect(stored(), "the monolith's state").toBe(before);

  const held = split.roots.flatMap((root) =>
    managedInstances(JSON.parse(fs.readFileSync(path.join(root, 'terraform.tfstate'), 'utf8'))),
  );
  expect(held.map(({ type }) => type).sort()).toEqual(
    managedInstances(state)
      .map(({ type }) => type)
      .sort(),
  );

  await runStep(split, '5\\.');
  expect((await applyActions(engine, directory)).forget).toHaveLength(held.length);
  const left = await monolith.pull();
  expect(managedInstances(left), 'what the monolith still owns').toEqual([]);
  expect(left.outputs).toEqual(state.outputs);
  return imported;
}
