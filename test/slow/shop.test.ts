import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { judgeSplit, needs, REPO, readFiles } from '../support/index.js';

const HOUR = 3_600_000;

describe.runIf(needs('terraform', 'moto'))('the AWS example', () => {
  it('is applied on moto, split unaided on s3, and rolled back', { timeout: HOUR }, async () => {
    const { 'terraform.tfstate': _stored, ...code } = readFiles(path.join(REPO, 'examples', 'shop'));
    const { plan } = await judgeSplit(code, { s3: true, pins: [] });
    expect(plan.components.map(({ name }) => name)).toEqual(['network', 'database', 'compute', 'monitoring']);
  });
});
