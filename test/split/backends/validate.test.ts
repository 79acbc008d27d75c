// `validate` checks a remote-state block against its backend's schema, and connects to nothing.
import { describe, expect, it } from 'vitest';
import { ENGINES, engineIn, exits, needs, writeRoot } from '../../support/index.js';
import { SAMPLES, splitSample } from './samples.js';

describe.each(ENGINES)('%s', (engine) => {
  describe.runIf(needs(engine))('accepts', () => {
    const samples = Object.entries(SAMPLES).filter(([name]) => name !== 'oci' || engine === 'terraform');

    it.each(samples)('a root on %s', async (_, { code }) => {
      const root = engineIn(engine, writeRoot(splitSample(code, { engine }).root('compute')));
      await root.must('validate', '-no-color');
      await root.must('fmt', '-check', '-diff');
    });

    it('no setting that the backend lacks', async () => {
      const { root } = splitSample(SAMPLES.cos.code, { engine, network: { backend: { bukcet: 'b' } } });
      const { all } = await exits(1, engineIn(engine, writeRoot(root('compute'))).attempt('validate', '-no-color'));
      expect(all).toContain('bukcet');
    });
  });
});
