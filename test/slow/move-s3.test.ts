import { expect, it } from 'vitest';
import { folderAt, THREE } from '../split/move/roots.js';
import {
  ENGINES,
  exits,
  instanceContents,
  needs,
  s3Backend,
  startMoto,
  tempDir,
  writeFiles,
} from '../support/index.js';

it.runIf(needs('terraform', 'tofu', 'moto')).each(ENGINES)(
  'moves into a new root on s3, and back, on %s',
  async (engine) => {
    const bucket = await (await startMoto()).createBucket();
    const files = {
      'net/main.tf': THREE['net/main.tf'],
      'net/state.tf': s3Backend(bucket, 'live/net/terraform.tfstate'),
    };
    const folder = folderAt(writeFiles(tempDir(), files), engine);
    await folder.apply('net');
    const [earlier, held] = [folder.files(), instanceContents(await folder.root('net').pull())];
    await exits(0, folder.move('terraform_data.queue', 'net', 'queues', 'step'));
    expect(folder.files()['queues/state.tf']).toContain('"live/queues/terraform.tfstate"');
    await exits(0, folder.cli('verify', 'step'));
    await exits(0, folder.script('step', 'migrate.sh'));
    await folder.expectClean('net', 'queues');
    await exits(0, folder.script('step', 'rollback.sh'));
    expect(instanceContents(await folder.root('net').pull())).toEqual(held);
    await folder.copy(earlier).expectClean('net');
  },
);
