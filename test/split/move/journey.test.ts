import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { ENGINES, exits, migrate, needs, writeFiles } from '../../support/index.js';
import { splitSmall } from '../migration/scenario.js';
import { expectNoPlan, folderAt, liveRoots, QUEUE, THREE } from './roots.js';

describe.runIf(needs('terraform', 'tofu'))('move', () => {
  it.each(ENGINES)(
    'takes a unit to a sibling and rewires a third, and no stale checkout can plan, on %s',
    async (engine) => {
      const split = await splitSmall({ 'queue.tf': QUEUE }, { engine });
      await migrate(split);
      const folder = folderAt(split.out, engine);
      const [earlier, network, compute] = [folder.files(), folder.instances('network'), folder.instances('compute')];

      const dryRun = await exits(
        0,
        folder.move('terraform_data.net_queue', 'network', 'compute', '../step', '--dry-run'),
      );
      expect(dryRun.stdout).toContain(
        '+   input = data.terraform_remote_state.compute.outputs.terraform_data_net_queue_id',
      );
      expect(folder.files()).toEqual(earlier);

      await exits(0, folder.move('terraform_data.net_queue', 'network', 'compute', '../step'));
      await expectNoPlan(folder, 'network', 'compute');
      expect((await exits(0, folder.cli('verify', '../step'))).stdout).toContain(
        'no changes to 4 instances in 3 roots',
      );
      await exits(0, folder.script('../step', 'migrate.sh'));
      await folder.expectClean('network', 'compute', 'monitoring');
      expect(folder.instances('network')).toHaveLength(1);
      expect(folder.instances('network', 'compute')).toEqual([...network, ...compute].sort());
      await expectNoPlan(folder.copy(earlier), 'network', 'compute');
    },
  );

  it('verifies a reader that was never applied against an empty state', async () => {
    const { 'mon/main.tf': reader, ...applied } = THREE;
    const folder = await liveRoots(applied);
    writeFiles(path.join(folder.directory, 'mon'), { 'main.tf': reader });
    await exits(0, folder.move('terraform_data.queue', 'net', 'app', 'step'));
    const { stdout } = await exits(0, folder.cli('verify', 'step', '--allow-existing-changes'));
    expect(stdout).toMatch(/create +terraform_data\.alarm/);
  });
});
