import fs from 'node:fs';
import path from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { changeSetOf, checksumOf, edited } from '../../src/base/change-set.js';
import { applyChanges } from '../../src/io/apply-changes.js';
import { readFiles, tempDir, writeFiles } from '../support/index.js';

const renames = vi.hoisted(() => ({ made: 0, failAt: -1 }));
vi.mock('node:fs', async (original) => {
  const real = await original();
  const renameSync = (from, to) => {
    if (renames.made++ === renames.failAt) throw Object.assign(new Error('no room'), { code: 'ENOSPC' });
    real.renameSync(from, to);
  };
  return { ...real, renameSync };
});
afterEach(() => Object.assign(renames, { made: 0, failAt: -1 }));

const BEFORE = { 'a/edited.tf': 'old', 'a/kept.tf': 'kept', 'gone/main.tf': 'gone' };
const AFTER = { 'a/copy.tf': 'kept', 'a/edited.tf': 'new', 'a/kept.tf': 'kept', 'b/c/new.tf': 'made' };

function changesIn(directory) {
  return {
    directory,
    copiesFrom: directory,
    writes: [
      { path: 'a/edited.tf', text: 'new' },
      { path: 'a/copy.tf', copyOf: 'a/kept.tf' },
      { path: 'b/c/new.tf', text: 'made' },
    ],
    deletes: ['gone'],
    expected: new Map([
      ['a/edited.tf', checksumOf('old')],
      ['gone/main.tf', checksumOf('gone')],
    ]),
  };
}

it('creates, edits and deletes, and leaves nothing else behind', () => {
  const directory = writeFiles(tempDir(), BEFORE);
  applyChanges(changesIn(directory));
  expect(readFiles(directory)).toEqual(AFTER);
  expect(fs.readdirSync(directory)).toEqual(['a', 'b']);
});

it("keeps an edited file's mode, and removes a directory with its last file", () => {
  const directory = writeFiles(tempDir(), BEFORE);
  fs.chmodSync(path.join(directory, 'a/edited.tf'), 0o600);
  const deleted = { path: 'gone/main.tf', before: 'gone', after: undefined };
  applyChanges(changeSetOf(directory, [edited('a/edited.tf', 'old', 'new'), deleted]));
  expect(fs.statSync(path.join(directory, 'a/edited.tf')).mode & 0o777).toBe(0o600);
  expect(fs.readdirSync(directory)).toEqual(['a']);
});

it('puts everything back when any step fails', () => {
  applyChanges(changesIn(writeFiles(tempDir(), BEFORE)));
  const steps = renames.made;
  expect(steps).toBe(5);
  for (let failAt = 0; failAt < steps; failAt++) {
    const directory = writeFiles(tempDir(), BEFORE);
    Object.assign(renames, { made: 0, failAt });
    expect(() => applyChanges(changesIn(directory))).toThrow('could not be written (ENOSPC)');
    expect(readFiles(directory)).toEqual(BEFORE);
    expect(fs.readdirSync(directory)).toEqual(['a', 'gone']);
  }
});

it.each([
  ['edited', { 'a/edited.tf': 'theirs' }],
  ['changed before its deletion', { 'gone/main.tf': 'theirs' }],
  ['created', { 'b/c/new.tf': 'theirs' }],
])('writes nothing over a file that was %s meanwhile', (_, theirs) => {
  const directory = writeFiles(tempDir(), { ...BEFORE, ...theirs });
  expect(() => applyChanges(changesIn(directory))).toThrow(path.join(directory, Object.keys(theirs)[0]));
  expect(readFiles(directory)).toEqual({ ...BEFORE, ...theirs });
});
