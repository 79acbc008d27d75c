import { collecting } from '../../base/diagnostic.js';
import type { Address, InstanceKey } from '../address/address.js';
import { addressFromSegments, type Segment } from '../address/parse.js';
import type { Attribute, Block, Body, Expression, Step } from './ast.js';
import { literalValue, staticKey, type Value } from './literal.js';
import { parseStandalone } from './parse.js';

export function attributeOf(body: Body, name: string): Attribute | undefined {
  return body.attributes.find((attribute) => attribute.name === name);
}

export function blocksOf(body: Body, type: string): Block[] {
  return body.blocks.filter((block) => block.type === type);
}

export function literalOf(body: Body, name: string): Value | undefined {
  const attribute = attributeOf(body, name);
  return attribute && literalValue(attribute.value);
}

/** Looks through parentheses and `"${…}"`, which leave a value as it is. */
export function unwrap(expression: Expression): Expression {
  if (expression.kind === 'parentheses') return unwrap(expression.inner);
  const inner = expression.kind === 'template' && expression.unwraps ? expression.parts[0] : undefined;
  return inner ? unwrap(inner) : expression;
}

/** The value under a key of an object literal. */
export function valueUnder(written: Expression, name: string): Expression | undefined {
  const object = unwrap(written);
  return object.kind === 'object' ? object.entries.find(({ key }) => literalValue(key) === name)?.value : undefined;
}

/** JSON syntax and old code quote addresses. The spans of a result that was quoted mean nothing. */
export function unquote(expression: Expression): Expression {
  if (expression.kind !== 'literal' || typeof expression.value !== 'string') return unwrap(expression);
  const { value } = expression;
  return collecting([], () => parseStandalone('', value)) ?? expression;
}

/** The names of a bare address such as `aws.dr` or `module.a["x"].b.c`. A computed key is left out. */
export function segmentsOf(written: Expression): Segment[] {
  const expression = unquote(written);
  const base = expression.kind === 'traversal' ? expression.base : expression;
  if (base.kind !== 'variable') return [];
  const segments: { name: string; key?: InstanceKey }[] = [{ name: base.name }];
  for (const step of expression.kind === 'traversal' ? expression.steps : []) {
    const last = segments.at(-1);
    if (step.kind === 'attribute') segments.push({ name: step.name });
    else if (last) last.key = staticKey(step);
  }
  return segments;
}

/** The address in an argument such as `from` or `to`. */
export function addressOf(body: Body, name: string): Address | undefined {
  const attribute = attributeOf(body, name);
  return attribute && addressFromSegments(segmentsOf(attribute.value));
}

/** Where the steps that the splat at `at` applies to each element end. A `.*` stops at the first bracket. */
export function endOfSplat(steps: readonly Step[], at: number): number {
  const splat = steps[at];
  const isLegacy = splat?.kind === 'splat' && splat.legacy;
  const stop = isLegacy ? steps.findIndex((next, i) => i > at && next.kind !== 'attribute' && !next.legacy) : -1;
  return stop < 0 ? steps.length : stop;
}

export function childrenOf(expression: Expression): readonly Expression[] {
  switch (expression.kind) {
    case 'literal':
    case 'variable':
      return [];
    case 'template':
      return expression.parts;
    case 'traversal':
      return [expression.base, ...expression.steps.filter((step) => step.kind === 'index').map(({ key }) => key)];
    case 'call':
      return expression.args;
    case 'tuple':
      return expression.items;
    case 'object':
      return expression.entries.flatMap(({ key, value }) => [key, value]);
    case 'for':
      return [expression.collection, expression.key, expression.value, expression.condition].filter(
        (part) => part !== undefined,
      );
    case 'conditional':
      return [expression.condition, expression.whenTrue, expression.whenFalse];
    case 'operation':
      return expression.operands;
    case 'parentheses':
      return [expression.inner];
  }
}

/** Every argument in a body, at any depth. */
export function attributesIn(body: Body): Attribute[] {
  return [...body.attributes, ...body.blocks.flatMap((block) => attributesIn(block.body))];
}

export function expressionsIn(body: Body): Expression[] {
  return attributesIn(body).map(({ value }) => value);
}
