import { expect, it } from 'vitest';
import { editUnit } from '../../../../src/split/wirings/terragrunt/from-unit/edit-unit.js';
import { parseHcl } from '../../../../src/terraform/hcl/parse.js';

const SOURCE = 'terraform {\n  source = "."\n}\n\n';

/** The unit of a root that declares `size`, and gets `wire` from another. */
function edited(text: string): string {
  return editUnit(parseHcl('terragrunt.hcl', SOURCE + text), {
    ...{ from: '/live/prod', to: '/live/split/app', blocks: [], after: [], ungenerated: [], included: '' },
    variables: new Set(['size', 'wire']),
    settings: new Map([['source', '"."']]),
    inputs: new Map([['wire', '1']]),
  }).slice(SOURCE.length);
}

it.each([
  ['on one line', 'inputs = { cidr = "a", size = 2 }\n', 'inputs = {\n  size = 2\n\n  wire = 1\n}\n'],
  ['as a merge', 'inputs = merge(f(), { cidr = "a" })\n', 'inputs = merge(f(), {\n  wire = 1\n})\n'],
  ['as a merge of others', 'inputs = merge(f(), g())\n', 'inputs = merge(f(), g(), {\n  wire = 1\n})\n'],
  ['as an expanded merge', 'inputs = merge(f()...)\n', 'inputs = merge(merge(f()...), {\n  wire = 1\n})\n'],
  [
    'as a tall merge',
    'inputs = merge(\n  f(),\n  {\n    size = 2\n  },\n)\n',
    'inputs = merge(\n  f(),\n  {\n    size = 2\n\n    wire = 1\n  },\n)\n',
  ],
  [
    'in a local',
    'locals {\n  all = { size = 2, password = "a" }\n}\n\ninputs = local.all\n',
    'locals {\n  all = { size = 2 }\n}\n\ninputs = merge(local.all, {\n  wire = 1\n})\n',
  ],
  [
    'in a local that something else reads too',
    'locals {\n  all = { cidr = "a" }\n}\n\ninputs = merge(local.all, { size = length(local.all) })\n',
    'locals {\n  all = { cidr = "a" }\n}\n\ninputs = merge(local.all, {\n  size = length(local.all)\n\n  wire = 1\n})\n',
  ],
])('takes its share of inputs that are written %s', (_, written, expected) => {
  expect(edited(written)).toBe(expected);
});
