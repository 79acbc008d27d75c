import { lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { findRoots } from '../../../src/cli/wizard/find-roots.js';
import { changedOnDisk, readRulesFile, writeRulesFile } from '../../../src/cli/wizard/rules-file.js';
import { tempDir, writeRoot } from '../../support/index.js';

it.each([
  ['UTF-8', (text) => Buffer.from(text)],
  ['a BOM and CRLF', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ['UTF-16LE', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['UTF-16BE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
])('saves a file that came in %s the same way', (_, encode) => {
  const path = join(tempDir(), 'r.yaml');
  writeFileSync(path, encode('# Zoë\n'));
  const file = readRulesFile(path);
  expect(file.text).toBe('# Zoë\n');
  writeRulesFile(file, `${file.text}by: file\n`);
  expect(readFileSync(path)).toEqual(encode('# Zoë\nby: file\n'));
});

it('writes through a link, keeps the mode and leaves no other file', () => {
  const directory = tempDir();
  const [real, link] = [join(directory, 'real.yaml'), join(directory, 'link.yaml')];
  writeFileSync(real, 'by: file\n', { mode: 0o600 });
  symlinkSync(real, link);
  writeRulesFile(readRulesFile(link), 'by: module\n');
  expect(readFileSync(real, 'utf8')).toBe('by: module\n');
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(statSync(real).mode & 0o777).toBe(0o600);
  expect(readdirSync(directory)).toEqual(['link.yaml', 'real.yaml']);
});

it('notices a change made meanwhile, and explains a path it cannot write', () => {
  const path = join(tempDir(), 'r.yaml');
  const absent = readRulesFile(path);
  expect(changedOnDisk(absent)).toBe(false);
  const saved = writeRulesFile(absent, 'by: file\n');
  expect([changedOnDisk(absent), changedOnDisk(saved)]).toEqual([true, false]);
  writeFileSync(path, 'by: module\n');
  expect(changedOnDisk(saved)).toBe(true);
  expect(() => writeRulesFile(readRulesFile(join(path, 'under.yaml')), '')).toThrow(/Cannot write the rules/);
});

it('finds the roots under a repository, those with a state or values first', () => {
  const repository = writeRoot({
    'demo/main.tf': '',
    'envs/prod/main.tf': '',
    'envs/prod/prod.tfvars': '',
    'envs/prod/.terraform/modules/x/main.tf': '',
    'modules/vpc/main.tf': '',
  });
  expect(findRoots(repository)).toEqual([join(repository, 'envs/prod'), join(repository, 'demo')]);
  expect(findRoots(join(repository, 'demo'))).toEqual([join(repository, 'demo')]);
});
