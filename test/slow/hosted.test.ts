import { it } from 'vitest';
import { judgeHosted } from '../split/migration/hosted.js';
import { needs, startHcp } from '../support/index.js';

// The default suite has Terraform with a named cloud workspace, and OpenTofu with a prefix.
it.runIf(needs('terraform', 'tofu')).each([
  ['tofu', 'cloud', 'name = "prod"', ['prod-network', 'prod-compute'], undefined],
  ['terraform', 'cloud', 'tags = ["shop"]', ['shop-prod-network', 'shop-prod-compute'], 'shop-prod'],
  ['tofu', 'cloud', 'tags = ["shop"]', ['shop-prod-network', 'shop-prod-compute'], 'shop-prod'],
  ['terraform', 'remote', 'prefix = "app-"', ['network-app-prod', 'compute-app-prod'], 'prod'],
  ['terraform', 'remote', 'name = "prod"', ['prod-network', 'prod-compute'], undefined],
  ['tofu', 'remote', 'name = "prod"', ['prod-network', 'prod-compute'], undefined],
] as const)('%s migrates and rolls back with %s and %s', async (engine, type, selection, expected, workspace) => {
  await judgeHosted(await startHcp(), engine, type, selection, [...expected], workspace);
});
