import { expect, it } from 'vitest';
import { loadRoot } from '../../src/io/root.js';
import { listWorkspaces } from '../../src/io/workspaces.js';
import { needs, writeRoot } from '../support/index.js';

it.runIf(needs('tofu'))('lists the workspaces of a backend whose settings need --var', async () => {
  const directory = writeRoot({
    'main.tf': 'variable "lock" {}\n\nterraform {\n  backend "inmem" {\n    lock_id = var.lock\n  }\n}\n',
  });
  const root = await loadRoot({ directory, engine: 'tofu', assignments: [{ pair: 'lock=' }] });
  expect(await listWorkspaces(root)).toEqual(['default']);
});
