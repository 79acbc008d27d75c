import { expect, it } from 'vitest';
import { loadMonolith } from '../../src/io/monolith.js';
import { REPORT_FORMATS, type ReportFormat, renderReport } from '../../src/report/render.js';
import type { SplitPlan } from '../../src/split/plan/model.js';
import { planSplit } from '../../src/workflows/plan.js';
import { writeRoot } from '../support/index.js';

const WARNING = /Secrets that cross|is copied into|with a secret|\d secret crosses|"receivers"/;

async function planWithSensitiveOutputOf(name: string) {
  const directory = writeRoot({
    'main.tf': `resource "terraform_data" "vpc" {}
resource "terraform_data" "web" { input = terraform_data.vpc.id }
output "token" {
  value     = terraform_data.${name}.output
  sensitive = true
}`,
  });
  return planSplit(await loadMonolith({ directory, state: false, pin: ['*.vpc=network', '*.web=app'] }));
}

/** Without the page's script, which has words for every case. */
async function said(plan: SplitPlan, format: ReportFormat) {
  return (await renderReport(plan, format)).replace(/<script type="module">.*/s, '');
}

it.each(REPORT_FORMATS)('%s warns of a sensitive output only when some root reads its state', async (format) => {
  expect(await said(await planWithSensitiveOutputOf('web'), format)).not.toMatch(WARNING);
  expect(await said(await planWithSensitiveOutputOf('vpc'), format)).toMatch(WARNING);
});

it.each(REPORT_FORMATS.filter((format) => format !== 'json'))(
  '%s ignores one that a stored plan lists with no receiver',
  async (format) => {
    const secrets = [{ output: 'token', producer: 'app', readers: [], receivers: [] }];
    expect(await said({ ...(await planWithSensitiveOutputOf('web')), secrets }, format)).not.toMatch(WARNING);
  },
);
