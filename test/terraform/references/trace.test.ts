import { describe, expect, it } from 'vitest';
import { Code } from '../../../src/terraform/references/code.js';
import type { Demand } from '../../../src/terraform/references/demand.js';
import { undeclaredReferences } from '../../../src/terraform/references/undeclared.js';
import { configurationOf } from '../configuration.js';

const NO_STATE = { hasState: false, instancesOf: () => [], providersOf: () => [] };
const codeOf = (main: string, more = {}) => new Code(configurationOf({ 'main.tf': main, ...more }), NO_STATE);

/** Each path that is asked for, with `*` for any element. */
function paths(demand: Demand): string[] {
  const inner = [...demand.keys, ['*', demand.each ?? demand.splat]].filter(([, part]) => part);
  if (inner.length === 0) return [demand.all ? '' : ' (no value)'];
  return inner.flatMap(([key, part]) => paths(part).map((rest) => `.${key}${rest}`));
}

/** What a resource with this body reads of other resources, through any locals. */
function reads(body: string, rest = ''): string[] {
  const code = codeOf(`resource "x_y" "a" {}\nresource "x_y" "b" {}\nresource "x_y" "me" {\n${body}\n}\n${rest}`);
  const found = [];
  code.walk(code.referencesOf('x_y.me'), ({ address, kind, demand }) => {
    if (code.isUnit(address))
      found.push(...(kind === 'value' ? paths(demand).map((path) => address + path) : [`${kind} ${address}`]));
    return true;
  });
  return found.sort();
}

describe('an expression asks for', () => {
  it.each([
    ['x_y.a', ['x_y.a']],
    ['x_y.a["k"].tags.Name', ['x_y.a.k.tags.Name']],
    ['resource.x_y.a.id', ['x_y.a.id']],
    ['x_y.a[*].id', ['x_y.a.*.id']],
    ['x_y.a[x_y.b.key].id', ['x_y.a.*.id', 'x_y.b.key']],
    ['[for one in x_y.a : one.id if one.on]', ['x_y.a.*.id', 'x_y.a.*.on']],
    ['values(x_y.a)[*].arn', ['x_y.a.*.arn']],
    ['length(x_y.a)', ['x_y.a.* (no value)']],
    ['lookup(x_y.a, "k", null).id', ['x_y.a.k.id']],
    ['jsonencode(x_y.a.policy)', ['x_y.a.policy']],
    ['[for x_y in [] : x_y.a.id]', []],
  ])('%s', (value, expected) => {
    expect(reads(`v = ${value}`)).toEqual(expected);
  });
});

describe('a block', () => {
  it('asks every element of for_each for what it reads of each.value', () => {
    expect(reads('for_each = x_y.a\nv = each.value.id')).toEqual(['x_y.a.*.id']);
  });

  it('follows the iterator of a dynamic block', () => {
    const body = 'dynamic "rule" {\nfor_each = x_y.a\niterator = it\ncontent {\nv = it.value.port\n}\n}';
    expect(reads(body)).toEqual(['x_y.a.*.port']);
  });

  it('tells order and triggers from values, and reads nothing by ignore_changes', () => {
    const body = 'depends_on = [x_y.a]\nlifecycle {\nreplace_triggered_by = [x_y.b.id]\nignore_changes = [x_y.b]\n}';
    expect(reads(body)).toEqual(['order x_y.a', 'trigger x_y.b']);
  });

  it('reads only the field of a local that it names', () => {
    const locals = 'locals {\nids = { a = x_y.a, b = x_y.b.id }\nalias = local.ids\n}\n';
    expect(reads('v = local.alias.a.arn', locals)).toEqual(['x_y.a.arn']);
  });

  it('reads through a data source, and through the provider configuration that it names', () => {
    const rest =
      'data "z_d" "d" {\nv = x_y.a.id\n}\nprovider "x" {\nalias = "far"\nhost = x_y.b.host\n}\nprovider "x" {}\n';
    expect(reads('v = data.z_d.d.out', rest)).toEqual(['x_y.a.id']);
    expect(reads('provider = x.far', rest)).toEqual(['x_y.b.host']);
  });
});

it('finds references in JSON syntax, with their spans', () => {
  const json = JSON.stringify({ resource: { x_y: { me: { v: 'id-${x_y.a.id}' } } } });
  const [{ file, span }] = codeOf('resource "x_y" "a" {}\n', { 'more.tf.json': json }).referencesOf('x_y.me');
  expect(file.text.slice(span.start, span.end)).toBe('x_y.a');
});

it('names a reference to nothing, and what may have been meant', () => {
  const code = codeOf('variable "region" {}\nresource "x_y" "me" {\n  v = [var.regoin, path.module]\n}\n');
  expect(undeclaredReferences(code)).toMatchObject([
    { where: 'main.tf:3', remedy: expect.stringMatching(/var.region/) },
  ]);
});

describe('a constant index or key', () => {
  const locals = `locals {
  ids    = [x_y.a.id, x_y.b.id]
  alias  = local.ids
  mixed  = [x_y.a.port, x_y.b.id]
  typed  = tolist([x_y.a.id, x_y.b.id])
  one    = { a = x_y.a.id }
  two    = { b = x_y.b.id }
  both   = merge(local.one, { b = x_y.b.id })
  nested = { all = [x_y.a, x_y.b] }
  block  = x_y.a
}`;
  const [a, b] = ['x_y.a.id', 'x_y.b.id'];
  it.each([
    ['local.ids[1]', [b]],
    ['local.ids.0', [a]],
    ['element(local.ids, 1)', [b]],
    ['element(local.ids, 4)', [a]],
    ['element(local.ids, -1)', [b]],
    ['element(local.alias, "1")', [b]],
    ['element(local.nested.all, 1).arn', ['x_y.b.arn']],
    ['slice(local.ids, 1, 2)', [b]],
    ['try(local.ids[0], null)', [a]],
    ['tolist(local.ids)[1]', [b]],
    ['element(local.typed, 1)', [b]],
    ['lookup(local.both, "b", null)', [b]],
    ['merge(local.one, local.two).a', [a]],
  ])('is followed in %s', (value, expected) => {
    expect(reads(`v = ${value}`, locals)).toEqual(expected);
  });

  it.each([
    ['element(local.ids, count.index)', [a, b]],
    ['tolist(local.mixed)[0]', ['x_y.a.port', b]],
    ['element(local.block, 5).id', ['x_y.a.*.id']],
    ['tomap(local.block).id', ['x_y.a']],
  ])('does not narrow %s', (value, expected) => {
    expect(reads(`v = ${value}`, locals)).toEqual(expected);
  });
});
