import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { loadMonolith } from '../../src/io/monolith.js';
import { renderReport } from '../../src/report/render.js';
import { planSplit } from '../../src/workflows/plan.js';
import { writeRoot } from '../support/index.js';

it('takes tool settings along, and names links, tests and queries in the default report', async () => {
  const directory = writeRoot({
    'main.tf': 'resource "aws_vpc" "main" {}\nresource "aws_instance" "web" {}\n',
    '../shared.tf': 'provider "aws" {}\n',
    '.tflint.hcl': '',
    'tests/main.tftest.hcl': '',
    'find.tfquery.hcl': '',
  });
  fs.symlinkSync('../shared.tf', path.join(directory, 'providers.tf'));
  const plan = await planSplit(await loadMonolith({ directory, state: false }));
  expect(plan.components.map(({ files }) => files.includes('.tflint.hcl'))).toEqual([true, true]);
  const report = await renderReport(plan, 'text');
  for (const named of ['providers.tf is a link to ../shared.tf', 'tests is left out', 'find.tfquery.hcl is left out'])
    expect(report).toContain(named);
});
