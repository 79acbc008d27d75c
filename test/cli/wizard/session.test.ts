import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { rulesToSave } from '../../../src/cli/wizard/rules-to-save.js';
import { assignmentOf, Session } from '../../../src/cli/wizard/session.js';
import { heldUnits, NEW_RULES_TEXT } from '../../../src/estate/rules/edit.js';
import { withFlags } from '../../../src/estate/rules/flags.js';
import { parseRulesText } from '../../../src/estate/rules/parse.js';
import { loadMonolith } from '../../../src/io/monolith.js';
import { place } from '../../../src/placement/place.js';
import { REPO } from '../../support/index.js';

let estate: Awaited<ReturnType<typeof loadMonolith>>['estate'];
beforeAll(async () => {
  ({ estate } = await loadMonolith({ directory: `${REPO}/examples/shop` }));
});

async function start(text = NEW_RULES_TEXT, flags = {}) {
  const rules = withFlags(parseRulesText(text, 'r.yaml'), flags);
  return Session.start(estate, rules, await place(estate, rules), heldUnits(text));
}

/** Saves, and requires that the saved text alone gives the split and the order that the session shows. */
async function saved(session, text = NEW_RULES_TEXT) {
  const toSave = await rulesToSave(estate, session.draft, text, 'r.yaml');
  const placement = await place(estate, parseRulesText(toSave.text, 'r.yaml'));
  expect(assignmentOf(placement)).toEqual(session.draft.assignment);
  expect(placement.components).toEqual(session.summary.components);
  return toSave;
}

const changed = (before, after) =>
  [...after.draft.assignment].flatMap(([unit, home]) => (before.draft.assignment.get(unit) === home ? [] : unit));

describe('a session on shop', () => {
  it('saves nothing for the proposal as it stands', async () => {
    expect((await saved(await start())).text).toBe(NEW_RULES_TEXT);
  });

  it('moves a unit with its attachments and nothing else, and undoes it', async () => {
    const before = await start();
    const after = before.move(['aws_s3_bucket.db_dumps'], 'assets');
    const moved = changed(before, after);
    expect(moved.length).toBeGreaterThan(1);
    for (const unit of moved) expect(unit).toMatch(/^aws_s3_bucket\w*\.db_dumps$/);
    expect(after.summary.crossEdges).toBe(before.preview(['aws_s3_bucket.db_dumps'], 'assets').after.crossEdges);
    await saved(after);
    expect(after.undo().draft).toBe(before.draft);
    expect(after.undo().lastDecision).toBeUndefined();
  });

  it('refuses a cycle until the units that must follow do', async () => {
    const session = await start();
    expect(() => session.move(['module.vpc'], 'monitoring')).toThrow(/not allowed/);
    const { mustMove } = session.preview(['module.vpc'], 'monitoring').cycle;
    expect(session.move(['module.vpc', ...mustMove], 'monitoring').summary.cycle).toBeUndefined();
  });

  it('refuses what the rules forbid', async () => {
    const session = await start('apart: [[aws_db_instance.main, module.vpc]]');
    expect(session.preview(session.unitsOf('database'), 'network').broken).toEqual([expect.stringMatching(/apart/)]);
    expect(() => session.merge('database', 'network')).toThrow(/not allowed/);
  });

  it('renames and merges layers by category, so that later resources follow', async () => {
    const session = (await start()).rename('database', 'db').rename('db', 'data').merge('monitoring', 'compute');
    const { rules, held } = await saved(session);
    expect(rules.components.slice(0, 2).map(({ name, categories }) => [name, categories])).toEqual([
      ['data', ['database']],
      ['compute', ['monitoring']],
    ]);
    expect(rules.components.flatMap(({ units }) => units).length).toBe(held.length);
    expect(held.length).toBeLessThan(5);
  });

  it('carries an entry, its backend and its comments to the new name', async () => {
    const text = 'components:\n  network: # netops\n    backend: {path: net.tfstate}\n';
    expect((await saved((await start(text)).rename('network', 'core'), text)).text).toBe(
      'components:\n  core: # netops\n    backend: {path: net.tfstate}\n    categories:\n      - network\n',
    );
  });

  it('holds what the solver would shift, and lets go of it in the next wizard', async () => {
    const first = (await start()).move(['aws_ecs_cluster.main'], 'network').move(['random_password.db'], 'secrets');
    const shifting = await start(NEW_RULES_TEXT, { by: 'cluster' });
    const renamed = shifting.rename(shifting.summary.components[0], 'base');
    await saved(first);
    const { text, held } = await saved(renamed);
    expect(held.length).toBeGreaterThan(0);
    const second = await start(text);
    expect(second.draft.assignment).toEqual(renamed.draft.assignment);
    expect(second.draft.rules.components).toEqual([]);
    expect((await saved(second, text)).text).toBe(text);
  });

  it('saves the flags: a pin as typed, or as addresses where the file would beat it', async () => {
    const flags = { pin: ['aws_s3_*=assets'], method: 'import', components: 'network,compute' };
    const { rules } = await saved(await start(NEW_RULES_TEXT, flags));
    expect(rules).toMatchObject({ method: 'import', layers: ['network', 'compute'] });
    expect(rules.components).toMatchObject([{ name: 'assets', units: [{ pattern: 'aws_s3_*' }] }]);

    const text = 'components:\n  database:\n    units: [aws_s3_bucket.assets]\n';
    const beaten = await saved(await start(text, { pin: flags.pin }), text);
    expect(beaten.rules.components.map(({ name }) => name)).toEqual(['assets']);
    expect(beaten.text).toContain('- aws_s3_bucket.assets\n');
  });

  it('gives the same split from the saved file after any decisions', async () => {
    const names = ['network', 'compute', 'monitoring', 'extra', '2024', 'no'];
    const decision = fc.tuple(
      fc.constantFrom('move', 'move', 'merge', 'rename', 'undo'),
      fc.nat(999),
      fc.constantFrom(...names),
    );
    const texts = ['by: layer', 'by: file', 'by: module', 'components: {extra: {units: ["aws_s3_*"]}}'];
    const starts = new Map(await Promise.all(texts.map(async (text) => [text, await start(text)])));
    const decisions = fc.array(decision, { minLength: 3, maxLength: 8 });
    const property = fc.asyncProperty(fc.constantFrom(...texts), decisions, async (text, steps) => {
      let session = starts.get(text);
      for (const [kind, index, name] of steps) {
        const { components } = session.summary;
        const from = components[index % components.length];
        const units = kind === 'move' ? [estate.units[index % estate.units.length].address] : session.unitsOf(from);
        const further = session.preview(units, name).cycle?.mustMove ?? [];
        if (kind === 'move') session = session.move([...units, ...further], name);
        else if (kind === 'undo') session = session.undo();
        else if (!components.includes(name)) session = session.rename(from, name);
        else if (name !== from) session = session.merge(from, name, further);
      }
      await saved(session, text);
    });
    await fc.assert(property, { seed: 7, numRuns: 8 });
  });
});
