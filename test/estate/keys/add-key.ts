import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import {
  applyMonolith,
  engineIn,
  expectFaithfulCode,
  expectRootsClean,
  generate,
  migrate,
} from '../../support/index.js';

/** Gives each of `count` keys a root, migrates, and adds a key to every root's copy of the collection. */
export async function addsKey(count: number, engine = 'terraform'): Promise<void> {
  const keys = Array.from({ length: count }, (_, at) => `svc-${at}`);
  const monolith = await applyMonolith(
    {
      'terraform.tfvars': `services = ${JSON.stringify(keys).replaceAll(',', ', ')}\n`,
      'service/main.tf':
        'variable "name" {}\n\nresource "terraform_data" "this" {\n  input = var.name\n}\n\noutput "id" {\n  value = terraform_data.this.id\n}\n',
      'main.tf': `variable "services" {
  type = set(string)
}

resource "terraform_data" "vpc" {}

module "service" {
  source   = "./service"
  for_each = var.services
  name     = "\${each.key}-\${terraform_data.vpc.id}"
}

resource "terraform_data" "record" {
  for_each = var.services
  input    = module.service[each.value].id
}

output "ids" {
  value = [for service in module.service : service.id]
}
`,
    },
    { engine },
  );
  const split = await generate(monolith, { flags: ['--by', 'key:module.service'] });
  expect(split.plan.components.map(({ name }) => name)).toEqual(['shared', ...keys.toSorted(), 'service']);
  await expectFaithfulCode(split);
  await migrate(split);
  await expectRootsClean(split);

  const created = [];
  for (const root of split.roots.slice(1)) {
    const values = path.join(root, 'terraform.tfvars');
    fs.writeFileSync(values, fs.readFileSync(values, 'utf8').replace('[', '["new", '));
    const plan = await engineIn(engine, root).must('plan', '-no-color');
    for (const [, change] of plan.matchAll(/# (.* will be .*)/g)) created.push(`${path.basename(root)}: ${change}`);
  }
  expect(created.sort()).toEqual([
    'service: module.service["new"].terraform_data.this will be created',
    'service: terraform_data.record["new"] will be created',
  ]);
}
