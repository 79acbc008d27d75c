import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { type ReportOptions, renderReport } from '../../../src/report/render.js';
import type { SplitPlan } from '../../../src/split/plan/model.js';
import { tempDir, toolPath } from '../../support/index.js';

/** The limit catches a hang; it measures nothing. */
export const PATIENTLY = { timeout: 60_000 };
export const PHONE = { viewport: { width: 390, height: 800 } };

/** Opens reports in an offline Chromium, and fails a test after any console message, error, dialog or request. */
export function useBrowser() {
  let browser: Browser;
  let page: Page;
  const incidents: string[] = [];
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: toolPath('chromium') });
  });
  afterAll(() => browser.close());
  afterEach(async () => {
    await page.close();
    expect(incidents.splice(0)).toEqual([]);
  });

  async function open(plan: SplitPlan, options: BrowserContextOptions & ReportOptions & { hash?: string } = {}) {
    const file = path.join(tempDir(), 'report.html');
    fs.writeFileSync(file, await renderReport(plan, 'html', options));
    const url = pathToFileURL(file).href;
    page = await browser.newPage({ offline: true, ...options });
    page.on('console', (message) => incidents.push(message.text()));
    page.on('pageerror', (error) => incidents.push(error.message));
    page.on('dialog', (dialog) => incidents.push(dialog.message()) && dialog.dismiss());
    page.on('request', (request) => request.url().startsWith(url) || incidents.push(request.url()));
    await page.goto(url + (options.hash ?? ''));
    return page;
  }

  return {
    open,
    incidents,
    texts: (selector: string) => page.locator(selector).allTextContents(),
    /** Waits until the panel shows this title. */
    opened: (title: string) =>
      expect.poll(() => page.locator('#panel:visible h2').textContent(), PATIENTLY).toBe(title),
    scrolled: () => page.evaluate<number>('scrollY'),
  };
}
