import { readdirSync, readFileSync } from 'node:fs';
import { parse as oracle } from '@cdktn/hcl2json';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { StatesplitError } from '../../../src/base/diagnostic.js';
import { formatHcl } from '../../../src/terraform/hcl/format.js';
import { literalValue } from '../../../src/terraform/hcl/literal.js';
import { MAX_FILE_BYTES, parseHcl, parseStandalone } from '../../../src/terraform/hcl/parse.js';
import { printValue } from '../../../src/terraform/hcl/print.js';
import { childrenOf } from '../../../src/terraform/hcl/query.js';

const read = (dir) =>
  readdirSync(dir, { recursive: true })
    .filter((name) => name.endsWith('.tf') && !name.includes('.terraform'))
    .sort()
    .map((name) => [name, readFileSync(`${dir}/${name}`, 'utf8')]);
const valid = read('test/fixtures/hcl-syntax/valid');
const runs = Number(process.env.FUZZ_RUNS ?? 1500);

function accepts(name, text) {
  try {
    parseHcl(name, text);
    return true;
  } catch (error) {
    if (error instanceof StatesplitError) return false;
    throw error;
  }
}

describe('the parser', () => {
  it.each(valid)('accepts %s', (name, text) => expect(accepts(name, text)).toBe(true));

  it.each(read('test/fixtures/hcl-syntax/invalid'))('rejects %s with its line', (name, text) => {
    expect(() => parseHcl(name, text)).toThrow(new RegExp(`^${name}:\\d+: `));
  });

  it('agrees with hcl2json on which mutated files are valid', async () => {
    const pieces = fc.constantFrom(...'{}[]()"$%~\\.,:?=<>-*#/ \n\r\tae1', '', '${', '%{', 'for ', '...', '::');
    const mutation = fc.tuple(fc.constantFrom(...valid), fc.nat(), fc.nat(2), pieces);
    const disagreements = [];
    for (const [[, text], at, cut, piece] of fc.sample(mutation, { seed: 7, numRuns: runs })) {
      const characters = [...text];
      characters.splice(at % (characters.length + 1), cut, piece);
      const mutated = characters.join('');
      // The oracle also fails on valid syntax that it cannot turn into JSON.
      const theirs = await oracle('x.tf', mutated).then(
        () => true,
        (error) => !/parse config/.test(String(error.message ?? error)),
      );
      if (accepts('x.tf', mutated) !== theirs) disagreements.push({ mutated, theirs });
    }
    expect(disagreements).toEqual([]);
  });

  it('reads back any value that it prints, as hcl2json does', async () => {
    const text = fc.string({ unit: fc.constantFrom(...'a"\\\n\t{}%é🚀 \u00a0') });
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        text,
        fc.integer(),
        fc.boolean(),
        fc.array(tie('value')),
        fc.dictionary(text, tie('value')),
      ),
    }));
    for (const sample of fc.sample(value, { seed: 1, numRuns: 150 })) {
      const code = printValue(sample);
      expect(literalValue(parseStandalone('value', code))).toEqual(sample);
      if (!code.includes('%{')) expect((await oracle('x.tf', `a = ${code}\n`)).a).toEqual(sample);
    }
  });

  it('never crashes on noise, in either syntax', () => {
    const noise = fc.string({
      unit: fc.constantFrom(...'{}[]()"$%\\.,:=<-a1 \n', '"resource"', '<<E\n', 'E\n'),
      maxLength: 40,
    });
    fc.assert(
      fc.property(noise, fc.constantFrom('x.tf', 'x.tf.json', 'x.tfvars.json'), (text, name) => {
        expect(typeof accepts(name, name === 'x.tf' ? `a = ${text}` : `{${text}`)).toBe('boolean');
      }),
      { seed: 3, numRuns: runs * 2 },
    );
  });

  it('points spans of JSON templates into the escaped text', () => {
    const text = String.raw`{"locals": {"a": "\u00e9\"${'${f(\\"x\\", b.c)}'}"}}`;
    const [call] = childrenOf(parseHcl('x.tf.json', text).body.blocks[0].body.attributes[0].value).slice(1);
    expect(text.slice(call.args[1].start, call.args[1].end)).toBe('b.c');
  });

  it.each([
    ['x.tf', `a = ${'['.repeat(100_000)}`],
    ['x.tf', `a = ${'!'.repeat(100_000)}`],
    ['x.tf', `a = ${'"${'.repeat(100_000)}`],
    ['x.tf', `a = "${'%{if a}'.repeat(100_000)}`],
    ['x.tf', `a = ${'a ? b : '.repeat(100_000)}`],
    ['x.tf', 'a {\n'.repeat(100_000)],
    ['x.tf.json', '['.repeat(100_000)],
  ])('refuses deep nesting (%#)', (name, text) => expect(() => parseHcl(name, text)).toThrow(/200 levels/));

  it.each([
    ['# note\ra = 1\r', /carriage return alone/],
    ['a = 1\nb\u00a0= 2\n', /^x\.tfvars:2: There is an invisible character here \(U\+00A0\)/],
  ])('names what an editor hides (%#)', (text, message) => expect(() => parseHcl('x.tfvars', text)).toThrow(message));

  it('refuses a huge file', () => {
    expect(() => parseHcl('x.tf', ' '.repeat(MAX_FILE_BYTES + 1))).toThrow(/larger than 64 MB/);
  });
});

describe('alignment', () => {
  it.each(read('examples/shop'))('restores what fmt gave %s', (_name, text) => {
    expect(formatHcl(text.replace(/^( *[\w-]+) +=/gm, '$1 ='))).toBe(text);
  });

  it('leaves heredocs and strings alone', () => {
    const heredoc = '<<E\nx   = 1 # a\n\n{\nlong = "${a}"\nE\n';
    expect(formatHcl(`a = ${heredoc}bcd = "#  =" # c\ne = 1 # f\n`)).toBe(
      `a   = ${heredoc}bcd = "#  =" # c\ne   = 1      # f\n`,
    );
  });
});
