// Makes docs/images/report.png from the real report of examples/shop. Needs a build, and Chromium on PATH.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { findTool } from './toolchain.js';

const inRepo = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const WIDTH = 1200;

const executablePath = findTool('chromium');
if (!executablePath) throw new Error('Chromium is not on PATH.');
const shop = inRepo('examples/shop');
const plan = [inRepo('bin/run.js'), 'plan', shop, '--state', `${shop}/terraform.tfstate`, '--format', 'html'];
const html = execFileSync(process.execPath, plan, { encoding: 'utf8' });

const browser = await chromium.launch({ executablePath, args: ['--disable-lcd-text'] });
try {
  const page = await browser.newPage({ viewport: { width: WIDTH, height: 1200 }, offline: true });
  await page.setContent(html);
  await page.locator('.node', { hasText: 'database' }).click();
  await page.locator('.chip', { hasText: 'aws_db_instance.main' }).click();
  const card = await page.locator('#components .card').first().boundingBox();
  const clip = { x: 0, y: 0, width: WIDTH, height: Math.ceil(card.y + card.height + 10) };
  await page.screenshot({ path: inRepo('docs/images/report.png'), clip });
} finally {
  await browser.close();
}
