import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { StatesplitError } from '../../src/base/diagnostic.js';
import { renderReport } from '../../src/report/render.js';
import { parsePlan } from '../../src/split/plan/parse.js';
import { planJsonSchema } from '../../src/split/plan/schema.js';
import { HOSTILE, planOf } from './plans.js';

const plan = planOf({ suffix: `é${HOSTILE.join('')}` });
const text = await renderReport(plan, 'json');

function refusal(content: string): string {
  try {
    parsePlan(Buffer.from(content), 'plan.json');
  } catch (error) {
    if (error instanceof StatesplitError) return error.message;
    throw error;
  }
  throw new Error('The plan was accepted');
}

function edited(edit: (json: ReturnType<typeof JSON.parse>) => void): string {
  const json = JSON.parse(JSON.stringify(planOf()));
  edit(json);
  return JSON.stringify(json);
}

it('publishes the current schema (vitest -u writes it anew)', async () => {
  await expect(`${JSON.stringify(planJsonSchema(), undefined, 2)}\n`).toMatchFileSnapshot(
    '../../schemas/plan.schema.json',
  );
});

describe('a stored plan', () => {
  it.each([
    ['as written', Buffer.from(text)],
    ['with a byte order mark and CRLF', Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`)],
    ['as PowerShell saves it', Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['in big-endian UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
    ['on one line, with a field of a later release', Buffer.from(JSON.stringify({ ...plan, later: true }))],
  ])('reads the same %s', (_, bytes) => {
    expect(parsePlan(bytes, 'plan.json')).toEqual(plan);
  });

  it('asks for an upgrade when the format is newer', () => {
    expect(refusal('{"formatVersion": 2, "all": "different"}')).toMatch(
      /newer statesplit.*formatVersion 2.*\n.*Upgrade/,
    );
  });

  it.each([
    ['empty', ''],
    ['not a plan in JSON', 'Split of shop: 98 instances'],
    ["one of the engine's plans", 'PK\u0003\u0004'],
    ['show -json', '{"format_version": "1.2"}'],
    ['migration.json', '{"formatVersion": 1, "engine": {}, "components": []}'],
    ['no formatVersion', '{"name": "x"}'],
    ['plan.json:3', '{\n"formatVersion": 1,\n"password": hunter2'],
    ['but a state', readFileSync(new URL('../../examples/shop/terraform.tfstate', import.meta.url), 'utf8')],
  ])('says what else it was given: %s', (expected, content) => {
    expect(refusal(content)).toContain(expected);
    expect(refusal(content)).not.toContain('hunter2');
  });

  it('names every bad field in one run, and refuses a name that would leave the output directory', () => {
    const message = refusal(
      edited((json) => {
        json.method = 'copy';
        json.components[1].name = '../elsewhere';
        json.summary = undefined;
      }),
    );
    expect(message).toMatch(/method must be "state-mv" or.*components\[1\]\.name has.*summary is missing/s);
  });

  it.each<[string, Parameters<typeof edited>[0]]>([
    ['is in both network and database', (json) => json.components[1].units.push(json.components[0].units[1])],
    [
      'disagree on where "demo_thing.c0_u3" goes',
      (json) => json.components[1].units.push(json.components[0].units.pop()),
    ],
    ['disagree on where "demo_thing.c0_u3" goes', (json) => json.components[0].units.pop()],
    ['"network", which does not come before it', (json) => json.components.reverse()],
    ['Two components are called network', (json) => json.components.push({ ...json.components[0], units: [] })],
    ['names "gone.x", which is no unit', (json) => Object.assign(json.crossEdges[0], { to: 'gone.x' })],
  ])('refuses a contradiction: %s', (expected, edit) => {
    expect(refusal(edited(edit))).toContain(expected);
  });
});
