import { beforeAll, describe, expect, it } from 'vitest';
import { SMALL } from '../split/migration/scenario.js';
import { startAzurite } from '../support/azurite.js';
import { ENGINES, judgeSplit, needs } from '../support/index.js';

describe.runIf(needs(...ENGINES, 'azurite', 'openssl'))('azurerm, against Azurite', () => {
  let azurite: Awaited<ReturnType<typeof startAzurite>>;
  beforeAll(async () => {
    azurite = await startAzurite();
  });

  it.each(ENGINES)('%s migrates and rolls back', async (engine) => {
    const { written, printed } = await judgeSplit({ ...SMALL, 'state.tf': await azurite.backend(engine) }, { engine });
    expect(written['network/state.tf']).toContain('"prod/network/terraform.tfstate"');
    expect(JSON.stringify([written, printed])).not.toContain(azurite.accessKey);
    expect(azurite.refused).toEqual([]);
  });
});
