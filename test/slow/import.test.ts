import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { followRunbook } from '../split/methods/import/support.js';
import { applyMonolith, expectNothingLeaked, generate, needs, REPO, readFiles, startMoto } from '../support/index.js';

const MORE_RULES = `
resource "aws_security_group_rule" "app_to_peers" {
  type              = "egress"
  security_group_id = aws_security_group.app.id
  protocol          = "-1"
  from_port         = 0
  to_port           = 0
  cidr_blocks       = ["10.8.0.0/16", "10.9.0.0/16"]
}

resource "aws_cloudwatch_log_group" "far" {
  name   = "far"
  region = "eu-west-1"
}
`;

it.runIf(needs('terraform', 'moto'))(
  'imports the shop with no change, and leaves the monolith owning nothing',
  async () => {
    await startMoto();
    const { 'terraform.tfstate': _, ...code } = readFiles(path.join(REPO, 'examples', 'shop'));
    const monolith = await applyMonolith({ ...code, 'more.tf': MORE_RULES });
    const split = await generate(monolith, { pins: [], flags: ['--method', 'import'] });
    expect(Object.values(split.written).join()).not.toContain('# UNCHECKED');
    // The provider cannot read a NAT gateway's subnet and address from moto's answer.
    fs.appendFileSync(path.join(split.out, 'migration', 'hand-over.txt'), 'module.vpc.aws_nat_gateway.this\n');

    const imported = await followRunbook(split);
    const types = new Set(imported.map((address) => /aws_\w+/.exec(address)?.[0]));
    console.log(`Imported ${imported.length} instances of ${types.size} types.`);
    expect(types.size).toBeGreaterThanOrEqual(40);
    expect([...types]).toEqual(
      expect.arrayContaining([
        'aws_route_table_association',
        'aws_security_group_rule',
        'aws_iam_role_policy_attachment',
      ]),
    );
    expectNothingLeaked(split);
  },
);
