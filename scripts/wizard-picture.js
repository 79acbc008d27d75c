// Makes docs/images/wizard.png: runs the wizard on a copy of examples/shop, and has Chromium draw the captured screen.
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { startWizard } from './pseudo-terminal.js';
import { findTool } from './toolchain.js';

const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const STYLES = {
  1: 'font-weight:bold',
  2: 'opacity:.6',
  31: 'color:#ff7b72',
  32: 'color:#56d364',
  33: 'color:#e3b341',
  36: 'color:#56c8d8',
};

async function capture(directory) {
  const wizard = startWizard([], { cwd: directory, rows: 40, env: { NO_COLOR: '' } });
  const move = async (unit, target) => {
    await wizard.answer('What next?', 'move');
    await wizard.answer('Which units?', unit);
    await wizard.answer(`Move ${unit} to`, target);
  };
  try {
    await wizard.answer('Is this what you want to split?');
    await wizard.answer('How do you want to cut?', 'layer');
    await move('aws_security_group.bastion', 'compute');
    await move('aws_s3_bucket.logs', 'database');
    await wizard.answer('Move th', 'yes');
    await wizard.see('? What next?');
    return wizard.screen('-e').trimEnd();
  } finally {
    wizard.close();
  }
}

function toHtml(screen) {
  let active = [];
  const [first, ...runs] = screen.replaceAll('&', '&amp;').replaceAll('<', '&lt;').split('\u001b[');
  const spans = runs.map((run) => {
    const end = run.indexOf('m');
    for (const code of run.slice(0, end).split(';').map(Number)) {
      if (code === 0) active = [];
      else if (code < 40) active = [...active.filter((other) => code < 30 || other < 30), code];
    }
    return `<span style="${active.map((code) => STYLES[code] ?? '').join(';')}">${run.slice(end + 1)}</span>`;
  });
  const look = 'font:14px/19px "DejaVu Sans Mono",monospace;color:#e6edf3;background:#0d1117;border-radius:8px';
  return `<meta charset="utf-8"><pre style='${look};width:80ch;padding:16px 20px'>${first}${spans.join('')}</pre>`;
}

const scratch = mkdtempSync(join(tmpdir(), 'wizard-picture-'));
const browser = await chromium.launch({ executablePath: findTool('chromium') });
try {
  cpSync(inRepository('examples/shop'), join(scratch, 'shop'), { recursive: true });
  const page = await browser.newPage({ deviceScaleFactor: 2 });
  await page.setContent(toHtml(await capture(join(scratch, 'shop'))));
  await page.locator('pre').screenshot({ path: inRepository('docs/images/wizard.png'), omitBackground: true });
} finally {
  await browser.close();
  rmSync(scratch, { recursive: true });
}
