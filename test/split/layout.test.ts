import { describe, expect, it } from 'vitest';
import { loadMonolith } from '../../src/io/monolith.js';
import { place } from '../../src/placement/place.js';
import { restoreSensitivity } from '../../src/split/layout/restore-sensitivity.js';
import { methods } from '../../src/split/methods/index.js';
import { buildRoots } from '../../src/split/roots/build.js';
import { wirings } from '../../src/split/wirings/index.js';
import { PRESENT } from '../../src/terraform/references/shape.js';
import { generateSplit } from '../../src/workflows/generate.js';
import { splitOf } from '../../src/workflows/plan.js';
import { writeRoot } from '../support/index.js';

const CODE = `
variable "cidr" {}
variable "size" {}
variable "team" {}

locals {
  ids  = { vpc = terraform_data.a_vpc.id, size = var.size }
  tags = { team = var.team }
}

resource "terraform_data" "a_vpc" {
  input = [var.cidr, local.tags]
}

resource "terraform_data" "a_dns" {}

resource "terraform_data" "b_web" {
  input      = [local.ids.vpc, local.tags]
  depends_on = [terraform_data.a_dns]
}

output "both" {
  value = [terraform_data.a_vpc.id, terraform_data.b_web.id]
}

output "dns" {
  value = terraform_data.a_dns.id
}
`;

async function split(overrides = {}) {
  const directory = writeRoot({ 'main.tf': CODE });
  const monolith = await loadMonolith({ directory, state: false, pin: ['*.a_*=first', '*.b_*=second'], overrides });
  return splitOf(monolith, await place(monolith.estate, monolith.rules));
}

describe('dividing the code', () => {
  it('gives each root what it reads, and an output to the last root that it reads', async () => {
    const { roots } = (await split()).code.distribution;
    expect(roots.map(({ name, held }) => [name, [...held.keys()].sort().join(' ')])).toEqual([
      ['first', 'local.tags output.dns terraform_data.a_dns terraform_data.a_vpc var.cidr var.team'],
      ['second', 'local.ids local.tags output.both terraform_data.b_web var.team'],
    ]);
  });

  it('makes one wire for a value with two readers, and none for depends_on', async () => {
    const { wires } = (await split()).code;
    expect(wires.map(({ output, producer, subject, uses }) => [output, producer, subject, uses.length])).toEqual([
      ['terraform_data_a_vpc_id', 'first', 'terraform_data.a_vpc.id', 2],
    ]);
  });

  it('keeps variables and outputs with the parent of child modules', async () => {
    const { roots, parent } = (await split({ method: 'moved' })).code.distribution;
    const held = [...roots.find(({ name }) => name === parent).held.keys()].sort();
    expect(held).toEqual(['output.both', 'output.dns', 'var.cidr', 'var.size', 'var.team']);
  });
});

describe('laying out the roots', () => {
  it.each([
    ['remote-state', 'remote_state.tf', 'data.terraform_remote_state.first.outputs.terraform_data_a_vpc_id'],
    ['terragrunt', 'inputs.tf', 'local.first_terraform_data_a_vpc_id'],
  ])('reads a wire by %s', async (wiring, file, read) => {
    const divided = await split({ wiring });
    const [first, second] = buildRoots(divided, wirings[wiring], `${divided.monolith.directory}-split`).roots;
    expect(first.files.map(({ path }) => path)).toContain('exports.tf');
    expect(second.files.map(({ path }) => path)).toContain(file);
    expect(second.rewrites.map(({ after }) => after)).toEqual([read, read]);
    expect([first.after, second.after]).toEqual([[], ['first']]);
  });

  it.each(Object.keys(methods).filter((name) => name !== 'import'))(
    'writes what the plan lists, by %s',
    async (method) => {
      const { monolith, placement } = await split({ method });
      const { plan, files } = await generateSplit(monolith, `${monolith.directory}-split`, placement);
      for (const { name, files: listed } of plan.components) {
        const written = files.flatMap(({ path }) => path.split(`${name}/`).slice(1));
        expect(written).toEqual(listed);
      }
    },
  );

  it('marks exactly the part of a value that was sensitive', () => {
    const shape = { ...PRESENT, keys: new Map([['password', { ...PRESENT, marked: true }]]) };
    expect(restoreSensitivity('x', shape)).toBe('merge(x, { password = sensitive(x.password) })');
    expect(restoreSensitivity('x', PRESENT)).toBe('x');
  });
});
