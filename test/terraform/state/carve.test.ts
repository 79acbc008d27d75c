import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { carveFiles } from '../../../src/io/carve-files.js';
import { carveState } from '../../../src/split/migration/carve.js';
import { formatResource } from '../../../src/terraform/address/address.js';
import { readState } from '../../../src/terraform/state/read.js';
import { writeState } from '../../../src/terraform/state/write.js';
import { ENGINES, engineIn, exits, needs, parseState, runCli, tempDir, writeFiles } from '../../support/index.js';
import { resource, stateText } from './samples.js';
import { migrationFor } from './written-split.js';

const NUMBERS = '[9007199254740993, 1.0, 0.1234567890123456789012345, 1e400]';
const ODD_KEY = 'a "b" ${c} \\ é\n';
const STATE = stateText([
  resource('data.null_data_source.root'),
  resource(
    'null_resource.a',
    { index_key: 0, status: 'tainted', private: 'bnVsbA==', attributes: { numbers: 'NUMBERS' } },
    { index_key: 0, deposed: '00000001' },
    { index_key: 1 },
  ),
  resource('null_resource.b', { index_key: ODD_KEY, dependencies: ['null_resource.a'] }, { index_key: 'plain' }),
  resource('module.k["x"].data.null_data_source.inner'),
  resource('module.k["x"].module.deep[0].null_resource.c'),
  resource('module.k["y"].null_resource.d'),
]).replace('"NUMBERS"', NUMBERS);
const PARTS = {
  one: { moves: ['null_resource.a', 'null_resource.b["a \\"b\\" $${c} \\\\ é\\n"]'] },
  two: { moves: ['null_resource.b["plain"]', 'module.k["x"]', 'module.k["y"]'] },
};

function setUp(state = STATE, migration: object = migrationFor(STATE, PARTS)) {
  const work = writeFiles(tempDir(), {
    'split/migration/migration.json': JSON.stringify(migration),
    'all.tfstate': state,
  });
  const out = path.join(work, 'states');
  const read = (name) => fs.readFileSync(path.join(out, `${name}.tfstate`), 'utf8');
  return { work, out, read, carve: () => carveFiles(path.join(work, 'split'), path.join(work, 'all.tfstate'), out) };
}

describe.runIf(needs(...ENGINES)).each(ENGINES)('on %s', (engine) => {
  it('carve gives what the ordered state mv calls give', async () => {
    const { work, read, carve } = setUp();
    await carve();
    const root = engineIn(engine, work);
    for (const [name, { moves }] of Object.entries(PARTS)) {
      for (const move of moves)
        await root.must('state', 'mv', '-state=all.tfstate', `-state-out=${name}.tfstate`, move, move);
      // The engine reads both, so that only the content counts and not the spelling.
      const pull = async (text) =>
        parseState(await engineIn(engine, writeFiles(tempDir(), { 'terraform.tfstate': text })).must('state', 'pull'));
      const [moved, carved] = await Promise.all([
        pull(fs.readFileSync(path.join(work, `${name}.tfstate`))),
        pull(read(name)),
      ]);
      expect({ ...carved, lineage: '' }).toEqual({ ...moved, lineage: '' });
    }
  });
});

it('writes private files from stdin, with no byte of a value changed', async () => {
  const { work, out, read } = setUp();
  const { stdout } = await exits(
    0,
    runCli(['carve', 'split', '--state', '-', '--out', 'states'], {
      cwd: work,
      input: Buffer.from(`\uFEFF${STATE}`, 'utf16le'),
    }),
  );
  expect(stdout).toBe('states/one.tfstate: 4 instances\nstates/two.tfstate: 3 instances\n');
  expect(read('one')).toContain(NUMBERS);
  expect(fs.readdirSync(out).map((name) => fs.statSync(path.join(out, name)).mode & 0o777)).toEqual([0o600, 0o600]);
  expect(new Set([read('one'), read('two'), STATE].map((text) => JSON.parse(text).lineage)).size).toBe(3);
});

it.each([
  [
    'an instance with no place',
    STATE.replace('"name": "d"', '"name": "d2"'),
    PARTS,
    /no place for 1 instance:\n +module\.k\["y"\]\.null_resource\.d2/,
  ],
  ['an instance that is gone', stateText([resource('null_resource.a', { index_key: 0 })]), PARTS, 'lacks 5 instances'],
  ['an instance in two places', STATE, { ...PARTS, three: { moves: ['module.k'] } }, 'would move 2 instances twice'],
  ['another lineage', STATE.replace('"sample"', '"other"'), PARTS, 'its lineage is other, not sample'],
  ['show -json', '{"format_version":"1.0"}', PARTS, 'not to move resources'],
])('refuses %s and writes nothing', async (_, state, parts, message) => {
  const { out, carve } = setUp(state, migrationFor(STATE, parts));
  await expect(carve()).rejects.toThrow(message);
  expect(fs.existsSync(out)).toBe(false);
});

it('overwrites no state', async () => {
  const { out, read, carve } = setUp();
  writeFiles(out, { 'two.tfstate': 'precious' });
  await expect(carve()).rejects.toThrow('two.tfstate: This file exists.');
  expect([fs.readdirSync(out), read('two')]).toEqual([['two.tfstate'], 'precious']);
});

it('carves by unit when the split was made with no state', async () => {
  const parts = {
    one: { moves: ['null_resource.a', 'null_resource.not_applied'] },
    two: { moves: ['null_resource.b', 'module.k'] },
  };
  const { carve } = setUp(STATE, migrationFor(stateText([]), parts, { lineage: undefined }));
  expect((await carve()).map(({ instances }) => instances)).toEqual([3, 4]);
});

it('puts every instance in exactly the state that it was sent to', () => {
  const instances = fc.uniqueArray(fc.tuple(fc.string({ unit: 'grapheme' }), fc.jsonValue(), fc.nat(2)), {
    minLength: 1,
    selector: ([key]) => key,
  });
  const property = fc.property(fc.array(instances, { maxLength: 5 }), (blocks) => {
    const text = stateText(
      blocks.map((block, index) =>
        resource(`a_b.r${index}`, ...block.map(([index_key, value]) => ({ index_key, attributes: { value } }))),
      ),
    );
    const state = readState(Buffer.from(text), 's');
    const sentTo = (part) =>
      blocks.flatMap((block, index) =>
        block
          .filter((one) => one[2] === part)
          .map(([key, value]) => [formatResource(state.resources[index].address, key), JSON.stringify(value)]),
      );
    const parts = Object.fromEntries(
      [0, 1, 2].map((part) => [part, { moves: sentTo(part).map(([address]) => address) }]),
    );
    const carving = carveState(state, migrationFor(text, parts), 's');
    expect(carving.mismatches).toEqual([]);
    for (const [part, resources] of carving.parts) {
      const written = JSON.parse(writeState(state, { lineage: 'l', serial: 1 }, resources).toString());
      const held = written.resources.flatMap((entry) =>
        entry.instances.map((one) => [
          formatResource({ ...entry, module: [] }, one.index_key),
          JSON.stringify(one.attributes.value),
        ]),
      );
      expect(held).toEqual(sentTo(Number(part)));
    }
  });
  fc.assert(property, { seed: 5, numRuns: 150 });
});
