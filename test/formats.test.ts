// What users stored must open in every later release. The samples of a released version are never regenerated.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { REPORT_FORMATS, renderReport } from '../src/report/render.js';
import { parsePlan } from '../src/split/plan/parse.js';
import { exits, managedInstances, REPO, readFiles, runCli, tempDir } from './support/index.js';

const SAMPLES = path.join(REPO, 'test', 'fixtures', 'formats');
const shapeOf = (text) => JSON.parse(text).components.map(({ name, units, backend }) => ({ name, units, backend }));

describe.each(fs.readdirSync(SAMPLES))('files of format %s', (version) => {
  const cwd = path.join(SAMPLES, version);
  const stored = readFiles(cwd)['split/migration/plan.json'];

  it('statesplit.yaml gives the plan that it gave', async () => {
    const { stdout } = await exits(0, runCli(['plan', 'starter', '--format', 'json'], { cwd }));
    expect(shapeOf(stdout)).toEqual(shapeOf(stored));
  });

  it('plan.json generates the same components', async () => {
    const out = tempDir();
    await exits(0, runCli(['generate', 'starter', '--plan', 'split/migration/plan.json', '--out', out], { cwd }));
    expect(shapeOf(readFiles(out)['migration/plan.json'])).toEqual(shapeOf(stored));
  });

  it.each(REPORT_FORMATS)('plan.json is shown as %s', async (format) => {
    const plan = parsePlan(Buffer.from(stored), 'plan.json');
    const report = (await renderReport(plan, format, { verbose: true })).replace(/<script type="module">.*/s, '');
    for (const { name } of plan.components) expect(report).toContain(name);
    expect(report).not.toMatch(/undefined|NaN/);
  });

  it('migration.json carves the state', async () => {
    const out = tempDir();
    await exits(0, runCli(['carve', 'split', '--state', 'starter/terraform.tfstate', '--out', out], { cwd }));
    const sizes = Object.entries(readFiles(out)).map(([name, text]) => [
      name,
      managedInstances(JSON.parse(text)).length,
    ]);
    const planned = JSON.parse(stored).components.map(({ name, instances }) => [`${name}.tfstate`, instances]);
    expect(Object.fromEntries(sizes)).toEqual(Object.fromEntries(planned));
  });
});
