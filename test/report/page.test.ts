import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { loadMonolith } from '../../src/io/monolith.js';
import { oneLine } from '../../src/report/printable.js';
import { renderReport } from '../../src/report/render.js';
import type { SplitPlan } from '../../src/split/plan/model.js';
import { planSplit } from '../../src/workflows/plan.js';
import { needs, REPO, tempDir, toolPath } from '../support/index.js';
import { HOSTILE, manyNames, planOf } from './plans.js';

/** The limit catches a hang; it measures nothing. */
const PATIENTLY = { timeout: 60_000 };

describe.runIf(needs('chromium'))('the page', () => {
  let browser: Browser;
  let page: Page;
  /** Console messages, errors, dialogs and requests: there must be none. */
  let incidents: string[];

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: toolPath('chromium') });
  });
  afterAll(() => browser.close());
  afterEach(async () => {
    await page.close();
    expect(incidents).toEqual([]);
  });

  async function open(plan: SplitPlan, options: BrowserContextOptions = {}): Promise<void> {
    const file = path.join(tempDir(), 'report.html');
    fs.writeFileSync(file, await renderReport(plan, 'html'));
    const url = pathToFileURL(file).href;
    incidents = [];
    page = await browser.newPage({ offline: true, ...options });
    page.on('console', (message) => incidents.push(message.text()));
    page.on('pageerror', (error) => incidents.push(error.message));
    page.on('dialog', (dialog) => incidents.push(dialog.message()) && dialog.dismiss());
    page.on('request', (request) => request.url() === url || incidents.push(request.url()));
    await page.goto(url);
  }

  const texts = (selector: string) => page.locator(selector).allTextContents();
  const unitsListed = () => texts('#unit-list td:first-child');

  it('searches and sorts units, and shows ties and rewrites', async () => {
    await open(planOf());
    expect(await unitsListed()).toHaveLength(12);
    await page.keyboard.press('/');
    await page.keyboard.type('ANCHOR data');
    expect(await unitsListed()).toEqual(['demo_thing.c1_u0']);
    await page.getByLabel('Search units').fill('demo*u3');
    await page.locator('#unit-list').getByRole('button', { name: 'Instances' }).dblclick();
    expect(await unitsListed()).toEqual(['demo_thing.c2_u3', 'demo_thing.c1_u3', 'demo_thing.c0_u3']);

    await page.locator('summary', { hasText: 'compute reads network' }).click();
    await page.locator('#ties table').waitFor();
    expect(await texts('#ties td')).toEqual(['demo_thing.c2_u2', 'demo_thing.c0_u2.id', 'part2.tf:3']);
    await page.getByLabel('Search rewrites').fill('part2.tf:3');
    expect(await texts('del, ins')).toEqual([
      'demo_thing.c0_u2.id',
      'data.terraform_remote_state.network.outputs.c0_u2_id',
    ]);
  });

  it('opens a component into its units by keyboard alone', async () => {
    await open(planOf());
    const tabTo = async (selector: string) => {
      for (let presses = 0; presses < 30; presses++) {
        await page.keyboard.press('Tab');
        if ((await page.locator(`${selector}:focus`).count()) > 0) return;
      }
      throw new Error(`Tab never reaches ${selector}`);
    };
    await tabTo('.node[data-open="1"]');
    await page.keyboard.press('Enter');
    expect(await texts('.chip')).toEqual([0, 1, 2, 3].map((index) => `demo_thing.c1_u${index} ×2`));
    await tabTo('.chip');
    await page.keyboard.press('Space');
    expect(await page.textContent('#panel-detail')).toMatch(
      /anchor of database.*c0_u0\.id secret.*compute demo_thing\.c2_u0/,
    );
    await page.keyboard.press('Escape');
    expect(await page.isVisible('#panel')).toBe(false);
    expect(await page.getAttribute(':focus', 'data-open')).toBe('1');
  });

  it('shows the real split of shop', async () => {
    const directory = path.join(REPO, 'examples', 'shop');
    const plan = await planSplit(await loadMonolith({ directory, state: path.join(directory, 'terraform.tfstate') }));
    await open(plan);
    await page.locator('.node', { hasText: 'database' }).click();
    expect(await texts('.chip')).toContain('aws_db_instance.main');
    await page.getByLabel('Search units', { exact: true }).fill('module.vpc main.tf:3');
    expect(await page.textContent('#unit-list tbody tr')).toMatch(/^module\.vpcnetwork18/);
    expect(await texts('ins')).toHaveLength(plan.rewrites.length);
  });

  it('follows the dark setting, and can be switched', async () => {
    await open(planOf(), { colorScheme: 'dark' });
    const brightness = async () =>
      Number(/\d+/.exec(await page.evaluate<string>('getComputedStyle(document.body).backgroundColor')));
    expect(await brightness()).toBeLessThan(50);
    await page.click('#theme');
    expect(await brightness()).toBeGreaterThan(200);
  });

  it('keeps markup in names as text, and fits a phone', async () => {
    const suffix = HOSTILE.join('');
    await open(planOf({ suffix, names: [`a${suffix}`, '__proto__'] }), { viewport: { width: 400, height: 800 } });
    await page.locator('.node').first().press('Enter');
    await page.locator('.chip').first().click();
    for (const summary of await page.locator('#ties summary, #outputs summary').all()) await summary.click();
    expect((await unitsListed())[0]).toBe(oneLine(`demo_thing.c0_u0${suffix}`));
    await expect.poll(() => page.locator('#ties tbody tr').count(), PATIENTLY).toBe(4);
    expect(await page.locator('main :is(img, b, script, style, [onerror])').count()).toBe(0);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(400);
  });

  it('refuses any script but its own', async () => {
    await open(planOf());
    await page.addScriptTag({ content: 'document.title = "ran"' }).catch(() => {});
    expect(await page.title()).not.toBe('ran');
    await expect.poll(() => incidents.join(), PATIENTLY).toContain('Content Security Policy');
    incidents = [];
  });

  it('draws 10,000 units a page at a time, and finds any of them', async () => {
    await open(planOf({ names: manyNames(10), unitsEach: 1000 }));
    expect(await texts('.matrix tbody tr:nth-child(3) .tie')).toEqual(['250', '250']);
    await page.locator('.matrix [data-open="9"]').click();
    expect(await page.textContent('#panel [role=status]')).toBe('1,000 in all, 50 shown');
    expect(await page.locator('*').count()).toBeLessThan(3000);
    await page.locator('#unit-list .more').click();
    expect(await page.textContent('#unit-list [role=status]')).toBe('10,000 in all, 100 shown');
    await page.getByLabel('Search units', { exact: true }).fill('c9_u999');
    expect(await unitsListed()).toEqual(['demo_thing.c9_u999']);
  });

  it('answers the four questions with scripts off', async () => {
    await open(planOf(), { javaScriptEnabled: false });
    expect(await page.innerText('main')).toMatch(/prod\/compute.*proven minimal.*Secrets that cross.*rollback\.sh/s);
  });
});
