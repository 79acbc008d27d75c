import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadMonolith } from '../../../src/io/monolith.js';
import { oneLine } from '../../../src/report/printable.js';
import { parsePlan } from '../../../src/split/plan/parse.js';
import { planSplit } from '../../../src/workflows/plan.js';
import { repositoryOf } from '../../support/git.js';
import { needs, REPO } from '../../support/index.js';
import { HOSTILE, manyNames, planOf } from '../plans.js';
import { PATIENTLY, PHONE, useBrowser } from './browser.js';

describe.runIf(needs('chromium'))('the page', () => {
  const { open, opened, texts, incidents } = useBrowser();
  const unitsListed = () => texts('#unit-list td:first-child');

  it('filters and sorts its tables', async () => {
    const page = await open(planOf());
    expect(await unitsListed()).toHaveLength(12);
    await page.getByLabel('Filter units').fill('ANCHOR data');
    expect(await unitsListed()).toEqual(['demo_thing.c1_u0']);
    await page.getByLabel('Filter units').fill('demo*u3');
    await page.locator('#unit-list').getByRole('button', { name: 'Instances' }).dblclick();
    expect(await unitsListed()).toEqual(['demo_thing.c2_u3', 'demo_thing.c1_u3', 'demo_thing.c0_u3']);
  });

  it('opens a component and its units by keyboard alone', async () => {
    const page = await open(planOf());
    const tabTo = async (selector: string) => {
      for (let presses = 0; presses < 40; presses++) {
        await page.keyboard.press('Tab');
        if ((await page.locator(`${selector}:focus`).count()) > 0) return;
      }
      throw new Error(`Tab never reaches ${selector}`);
    };
    await tabTo('.node[href="#component=database"]');
    await page.keyboard.press('Enter');
    await opened('database');
    await tabTo('#panel [aria-label="Units"] a');
    await page.keyboard.press('Enter');
    await opened('demo_thing.c1_u0');
    await page.keyboard.press('Escape');
    await page.locator('#panel').waitFor({ state: 'hidden' });
    expect(await page.getAttribute(':focus', 'href')).toBe('#component=database');

    await page.keyboard.press('/');
    await page.keyboard.type('c2_u');
    for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
    await opened('demo_thing.c2_u1');
  });

  it('shows 16 roots as a matrix with every name, which fits a laptop', async () => {
    const names = manyNames(16);
    const page = await open(planOf({ names, unitsEach: 12 }));
    expect(await texts('.matrix th[scope=row]')).toEqual(names);
    expect(await texts('.matrix th[scope=col]')).toEqual(names.slice(0, -1));
    expect(
      await page.evaluate(
        `(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)(document.querySelector('.canvas'))`,
      ),
    ).toBe(0);
    await page.getByLabel('team-9 reads team-7').click();
    await opened('team-9 reads team-7');
  });

  it('shows the replay of history, and the advice', async () => {
    const plan = planOf();
    const components = plan.components.map(({ name }, at) => ({ name, changes: 10 * (at + 1) }));
    const pairs = [{ units: ['demo_thing.c0_u1', 'demo_thing.c2_u1'] as const, changes: 7 }];
    const history = { changes: 50, oneRoot: 0.84, underLock: 0.19, components, pairs };
    const page = await open({ ...plan, summary: { ...plan.summary, history } }, { advice: 'Try `--by service`.' });
    expect(await page.innerText('header')).toMatch(/100% → 19%.*Try --by service/s);
    expect(await page.innerText('#history')).toMatch(
      /last 50 changes, 84%.*c0_u1.*network.*c2_u1.*compute.*7 changes/s,
    );
    expect(await texts('[data-label="of changes"]')).toEqual(['20%', '40%', '60%']);
  });

  it('shows the environments, and the roots that read the monolith from outside', async () => {
    const { directory } = repositoryOf({
      'infra/main.tf': `terraform {
  backend "local" {}
}
variable "size" {}
resource "terraform_data" "vpc" { input = var.size }
resource "terraform_data" "web" { input = terraform_data.vpc.id }
output "cidr" { value = terraform_data.vpc.output }`,
      ...Object.fromEntries(
        ['dev', 'prod'].flatMap((name) => [
          [`infra/envs/${name}.tfvars`, 'size = 1'],
          [`infra/envs/${name}.tfbackend`, `path = "${name}.tfstate"`],
        ]),
      ),
      'infra/statesplit.yaml': `version: 1
environments:
  dev: { varFiles: [envs/dev.tfvars], backendConfig: [envs/dev.tfbackend] }
  prod: { varFiles: [envs/prod.tfvars], backendConfig: [envs/prod.tfbackend] }`,
      'apps/billing/main.tf': `data "terraform_remote_state" "infra" {
  backend = "local"
  config  = { path = "../../infra/prod.tfstate" }
}
resource "terraform_data" "allow" { input = data.terraform_remote_state.infra.outputs.cidr }`,
      Makefile: 'plan:\n\tterraform -chdir=infra plan\n',
    });
    const pin = ['*.vpc=network', '*.web=app'];
    const plan = await planSplit(await loadMonolith({ directory: path.join(directory, 'infra'), state: false, pin }));
    const page = await open(plan, PHONE);
    expect(await texts('#environments td')).toEqual(['dev', 'dev.tfstate', '', 'prod', 'prod.tfstate', '']);
    expect(await texts('#outside td')).toEqual(['apps/billing', 'apps/billing/main.tf:1', 'cidr from network']);
    expect(await texts('#outside li')).toEqual(['Makefile:2']);
    await page.locator('#outside').getByText('network').click();
    await opened('network');
    expect(await page.innerText('#panel dl')).toMatch(/State in dev.*State in prod.*-var-file=envs\/prod.tfvars/s);
  });

  it('opens a plan of the first release, which holds only the edges that cross', async () => {
    const stored = fs.readFileSync(path.join(REPO, 'test/fixtures/formats/1/split/migration/plan.json'));
    const plan = parsePlan(stored, 'plan.json');
    const [{ from, to }] = plan.crossEdges;
    const page = await open(plan, { hash: `#unit=${from}` });
    expect(await page.innerText('#panel')).toContain('only the edges that cross');
    await page.locator('#panel .crosses').first().click();
    await opened(`${from} reads ${to}`);
    expect(await page.textContent('#panel ins')).toContain('terraform_remote_state');
  });

  it('follows the dark setting, and can be switched', async () => {
    const page = await open(planOf(), { colorScheme: 'dark' });
    const brightness = async () =>
      Number(/\d+/.exec(await page.evaluate<string>('getComputedStyle(document.body).backgroundColor')));
    expect(await brightness()).toBeLessThan(50);
    await page.click('#theme');
    expect(await brightness()).toBeGreaterThan(200);
  });

  it('keeps markup in names as text, and fits a phone', async () => {
    const suffix = HOSTILE.join('');
    const page = await open(planOf({ suffix, names: [`a${suffix}`, '__proto__'] }), PHONE);
    for (const summary of await page.locator('#ties summary').all()) await summary.click();
    expect((await unitsListed())[0]).toBe(oneLine(`demo_thing.c0_u0${suffix}`));
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
    await page.locator('.matrix a').first().press('Enter');
    await opened(oneLine(`a${suffix}`));
    await page.locator('#panel [aria-label="Units"] a').first().press('Enter');
    await opened(oneLine(`demo_thing.c0_u0${suffix}`));
    expect(await page.locator(':is(main, aside) :is(img, b, script, style, [onerror])').count()).toBe(0);
  });

  it('refuses any script but its own', async () => {
    const page = await open(planOf());
    await page.addScriptTag({ content: 'document.title = "ran"' }).catch(() => {});
    expect(await page.title()).not.toBe('ran');
    await expect.poll(() => incidents.join(), PATIENTLY).toContain('Content Security Policy');
    incidents.length = 0;
  });

  it('draws 10,000 units a part at a time, and finds any of them', async () => {
    const page = await open(planOf({ names: manyNames(10), unitsEach: 1000 }), { hash: '#component=team-9' });
    expect(await texts('.matrix tbody tr:nth-child(3) .tie')).toEqual(['250', '250']);
    expect(await page.textContent('#panel [role=status]')).toBe('1,000 units');
    expect(await page.locator('*').count()).toBeLessThan(4000);
    await page.locator('#unit-list .more').click();
    expect(await unitsListed()).toHaveLength(75);
    await page.fill('#search', 'c9_u999');
    await page.keyboard.press('Enter');
    await opened('demo_thing.c9_u999');
  });

  it('answers the four questions with scripts off', async () => {
    const page = await open(planOf(), { javaScriptEnabled: false });
    expect(await page.innerText('main')).toMatch(/prod\/compute.*proven minimal.*Secrets that cross.*rollback\.sh/s);
  });
});
