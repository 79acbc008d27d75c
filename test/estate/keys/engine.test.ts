import path from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  applyMonolith,
  engineIn,
  generate,
  judgeSplit,
  needs,
  REPO,
  usually,
  verify,
  writeFiles,
} from '../../support/index.js';
import { addsKey } from './add-key.js';

const FIXTURE = path.join(REPO, 'test/fixtures/keys');
const PINS = ['*.net_*=network', '*.mon_*=monitoring', 'module.service=services', 'module.service["pay.eu"]=payments'];
const unitsOf = ({ plan }, component: string): string[] => plan.components.find(({ name }) => name === component).units;

describe.runIf(needs('terraform', 'tofu'))('a for_each that is parted by key', () => {
  it.each(usually('tofu'))('migrates on %s, and a reader of all instances still gets them all', async (engine) => {
    const split = await judgeSplit(FIXTURE, { engine, pins: [...PINS, 'terraform_data.ledger=payments'] });
    expect(unitsOf(split, 'payments')).toEqual([
      'module.service["pay.eu"]',
      'terraform_data.ledger',
      'terraform_data.queue["pay.eu"]',
      'terraform_data.record["pay.eu"]',
    ]);
  });

  it('becomes child modules of one root, and comes back', async () => {
    const split = await generate(await applyMonolith(FIXTURE), { pins: PINS, flags: ['--method', 'moved'] });
    await verify(split);
    const root = engineIn('terraform', split.out);
    await root.init();
    await root.apply('-refresh-only');
    await root.plansClean();
    expect(await root.must('state', 'list')).toContain('module.payments.terraform_data.queue["pay.eu"]');
    writeFiles(split.monolith.directory, { 'moved-back.tf': split.written['migration/moved-back.tf'] });
    const monolith = engineIn('terraform', split.monolith.directory);
    await monolith.apply('-refresh-only');
    await monolith.plansClean();
  });

  it('plans a key that is added later in exactly one root', () => addsKey(3));
});
