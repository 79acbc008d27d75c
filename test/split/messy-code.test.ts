import { describe, expect, it } from 'vitest';
import { casePath, needs, usually } from '../support/index.js';
import { journey } from './journey.js';

describe.runIf(needs('terraform', 'tofu')).each(usually('tofu'))('roots as people have them, on %s', (engine) => {
  it('reads a data source that takes a secret once, upstream', async () => {
    const { written } = await journey(casePath('locals-and-data'), { engine });
    const holders = Object.keys(written).filter((name) => written[name].includes('data "tls_public_key"'));
    expect(holders).toEqual(['network/main.tf']);
  });

  it.each(['mixed-locals', 'meta-blocks', 'files'])('splits %s', async (name) => {
    await journey(casePath(name), { engine });
  });

  it('keeps CRLF line ends and the byte order mark', async () => {
    const { written } = await journey(casePath('windows'), { engine });
    const code = Object.entries(written).filter(([name]) => name.endsWith('.tf'));
    expect(code.filter(([, text]) => /(?<!\r)\n/.test(text))).toEqual([]);
    expect(written['database/main file.tf'].startsWith('\uFEFF/* KEEP')).toBe(true);
  });
});
