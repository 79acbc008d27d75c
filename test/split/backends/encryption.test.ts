import { describe, expect, it } from 'vitest';
import { engineIn, needs, readFiles, tempDir, writeFiles } from '../../support/index.js';
import { splitSample } from './samples.js';

const PASSPHRASE = 'SECRET-passphrase-of-the-state';
const SETTINGS = `key_provider "pbkdf2" "main" {
  passphrase = "${PASSPHRASE}"
  iterations = 200000
}
method "aes_gcm" "main" {
  keys = key_provider.pbkdf2.main
}
state {
  method   = method.aes_gcm.main
  enforced = true
}`;
const inCode = (more = '') => `terraform {\n  encryption {\n${`${SETTINGS}${more}`.replace(/^/gm, '    ')}\n  }\n}\n`;
const json = (more = {}) =>
  JSON.stringify({
    terraform: {
      encryption: {
        key_provider: { pbkdf2: { main: { passphrase: PASSPHRASE, iterations: 200000 } } },
        method: { aes_gcm: { main: { keys: '${key_provider.pbkdf2.main}' } } },
        state: { method: 'method.aes_gcm.main' },
        ...more,
      },
    },
  });

describe.runIf(needs('tofu'))('a root reads the encrypted state of its sibling', () => {
  it.each([
    ['in the code', { 'main.tf': inCode() }, {}],
    ['with reads of its own', { 'main.tf': inCode('\nremote_state_data_sources {}') }, {}],
    ['in JSON syntax', { 'main.tf.json': json() }, {}],
    ['in JSON syntax with reads of its own', { 'main.tf.json': json({ remote_state_data_sources: {} }) }, {}],
    ['in TF_ENCRYPTION', { 'main.tf': '' }, { TF_ENCRYPTION: SETTINGS }],
  ])('when encryption is %s', async (_, code, environment) => {
    const { root, backend } = splitSample(code, { environment, engine: 'tofu' });
    expect(backend.encrypted).toBe(true);
    const out = tempDir();
    const values = { network: '"plain-value"', compute: 'upper(data.terraform_remote_state.network.outputs.value)' };
    let shown = '';
    for (const [name, value] of Object.entries(values)) {
      const files = { ...root(name), 'outputs.tf': `output "value" {\n  value = ${value}\n}\n` };
      const engine = engineIn('tofu', writeFiles(`${out}/${name}`, files), environment);
      await engine.init();
      await engine.must('fmt', '-check', '-diff');
      shown = await engine.apply();
    }
    expect(shown).toContain('PLAIN-VALUE');
    const files = Object.entries(readFiles(out)).filter(([name]) => !name.endsWith('.tfvars'));
    expect(JSON.stringify(files)).not.toContain(PASSPHRASE);
    expect(readFiles(out)['network/terraform.tfstate']).toContain('encrypted_data');
  });
});
