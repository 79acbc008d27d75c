import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { writeEstate } from '../../bench/speed/estate.js';
import { load, plan } from '../../src/index.js';
import { readFiles, tempDir } from '../support/index.js';

it("the benchmark's estate is seeded, and its code and state agree", async () => {
  const [estate, again, other] = [tempDir(), tempDir(), tempDir()];
  const { instances } = writeEstate(estate, 400);
  writeEstate(again, 400);
  writeEstate(other, 400, 2);
  expect(readFiles(again)).toEqual(readFiles(estate));
  expect(readFiles(other)).not.toEqual(readFiles(estate));
  expect(fs.statSync(path.join(estate, 'terraform.tfstate')).size / instances).toBeGreaterThan(2000);

  const { summary, components, notices } = await plan(await load(estate));
  expect(summary.instances).toBe(instances);
  expect(components.map(({ name }) => name)).toEqual(['network', 'database', 'compute', 'monitoring']);
  expect(notices.filter(({ kind }) => kind === 'state-mismatch')).toEqual([]);
});
