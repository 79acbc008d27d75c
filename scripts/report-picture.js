// Makes docs/images/report.png from the real report of examples/shop. Needs a build, and Chromium on PATH.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { findTool } from './toolchain.js';

const inRepo = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const WINDOW = { width: 1400, height: 860 };

const executablePath = findTool('chromium');
if (!executablePath) throw new Error('Chromium is not on PATH.');
// A copy, so that the report says nothing of the repository around the example.
const scratch = mkdtempSync(join(tmpdir(), 'statesplit-'));
const shop = join(scratch, 'shop');
cpSync(inRepo('examples/shop'), shop, { recursive: true });
const plan = [inRepo('bin/run.js'), 'plan', shop, '--state', join(shop, 'terraform.tfstate'), '--format', 'html'];
const html = execFileSync(process.execPath, plan, { encoding: 'utf8' });
rmSync(scratch, { recursive: true });

const browser = await chromium.launch({ executablePath, args: ['--disable-lcd-text'] });
try {
  const page = await browser.newPage({ viewport: WINDOW, offline: true });
  await page.setContent(html);
  await page.locator('.arrow', { hasText: 'compute reads database' }).locator('text').click();
  await page.locator('#panel').waitFor();
  await page.evaluate('scrollTo(0, 0)');
  await page.screenshot({ path: inRepo('docs/images/report.png') });
} finally {
  await browser.close();
}
