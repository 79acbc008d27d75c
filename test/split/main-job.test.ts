import { describe, expect, it } from 'vitest';
import { casePath, needs, usually } from '../support/index.js';
import { journey } from './journey.js';

describe.runIf(needs('terraform', 'tofu', 'moto')).each(usually('terraform'))('the main job on %s', (engine) => {
  it('splits references of every form, and rolls back', async () => {
    await journey(casePath('references'), { engine, rollsBack: true });
  });

  it('splits module calls, and keeps two that feed each other together', async () => {
    const { written } = await journey(casePath('modules'), { engine });
    expect(written['compute/main.tf']).toContain('source = "../../monolith/modules/service"');
  });

  it('splits secrets on s3, and gives each root only its own values', async () => {
    const { written } = await journey(casePath('secrets'), { engine, s3: true, rollsBack: true });
    expect(Object.keys(written).filter((name) => name.endsWith('.tfvars'))).toEqual(['compute/terraform.tfvars']);
    expect(written['network/exports.tf']).not.toContain('private_key');
  });
});
