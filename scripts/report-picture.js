// Makes docs/images/report.png from the real report of examples/shop. Needs a build, and Chromium on PATH.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { findTool } from './toolchain.js';

const inRepo = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const WINDOW = { width: 1400, height: 860 };

const executablePath = findTool('chromium');
if (!executablePath) throw new Error('Chromium is not on PATH.');
const shop = inRepo('examples/shop');
const plan = [
  inRepo('bin/run.js'),
  'plan',
  shop,
  '--state',
  `${shop}/terraform.tfstate`,
  '--no-history',
  '--format',
  'html',
];
const html = execFileSync(process.execPath, plan, { encoding: 'utf8' });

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
