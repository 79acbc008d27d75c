import { describe, expect, test } from 'vitest';
import {
  engineIn,
  exits,
  holdLock,
  needs,
  s3Backend,
  startConsul,
  startMoto,
  startPostgres,
  type Tool,
  writeRoot,
} from '../support/index.js';

const block = (type: string, settings: string) => `terraform {\n backend "${type}" {\n${settings}\n}\n}\n`;

const BACKENDS: [Tool, () => Promise<string>][] = [
  ['moto', async () => s3Backend(await (await startMoto()).createBucket())],
  ['consul', async () => block('consul', `address = "${(await startConsul()).address}"\npath = "prod"`)],
  ['postgres', async () => block('pg', `conn_str = "${(await startPostgres()).connStr}"`)],
];

describe.each(BACKENDS)('%s', (tool, start) => {
  test.runIf(needs('terraform', tool))('stores a state and locks it', async () => {
    const directory = writeRoot({ 'state.tf': await start(), 'main.tf': 'resource "terraform_data" "a" {}\n' });
    const root = engineIn('terraform', directory);
    await root.init();
    const lock = await holdLock('terraform', directory);
    expect((await exits(1, root.attempt('plan'))).stderr).toContain('Error acquiring the state lock');
    await lock.release();
    await root.apply();
    expect((await root.pull()).resources).toHaveLength(1);
  });
});
