import type { Call, Expression, For, Step } from '../hcl/ast.js';
import { staticKey } from '../hcl/literal.js';
import { childrenOf, endOfSplat, unwrap } from '../hcl/query.js';
import { addressOfTraversal } from './references.js';
import {
  anyElementOf,
  type Container,
  computedFrom,
  either,
  fieldOf,
  isSequence,
  MARKED,
  PRESENT,
  partsOf,
  type Shape,
  shapeOfValue,
  tainted,
  UNKNOWN,
} from './shape.js';

export interface ShapeScope {
  /** Names bound by `for` and `for_each`. */
  readonly bound: ReadonlyMap<string, Shape>;
  /** `key` is the attribute or output about to be read, so that the others need not be worked out. */
  shapeOf(address: string, key?: string): Shape;
}

const MAY_GIVE_NULL: ReadonlySet<string> = new Set([
  'one',
  'jsondecode',
  'yamldecode',
  'tostring',
  'tonumber',
  'tobool',
  'toset',
]);

function afterSteps(start: Shape, steps: readonly Step[], scope: ShapeScope): Shape {
  let shape = start;
  for (const [at, step] of steps.entries()) {
    if (step.kind === 'splat') {
      const element = shape.container === 'object' ? shape : anyElementOf(shape);
      const container = shape.container === 'list' ? 'list' : 'tuple';
      const end = endOfSplat(steps, at);
      const each = afterSteps(element, steps.slice(at + 1, end), scope);
      return afterSteps(tainted({ ...PRESENT, container, each }, shape), steps.slice(end), scope);
    }
    const key = staticKey(step);
    if (key !== undefined) shape = fieldOf(shape, String(key));
    else if (step.kind === 'index') shape = tainted(anyElementOf(shape), shapeOfExpression(step.key, scope));
  }
  return shape;
}

function shapeOfFor(loop: For, scope: ShapeScope): Shape {
  const collection = shapeOfExpression(loop.collection, scope);
  const bound = new Map(scope.bound).set(loop.valueName, anyElementOf(collection));
  if (loop.keyName !== undefined) bound.set(loop.keyName, PRESENT);
  const inner = (part: Expression | undefined): Shape =>
    part ? shapeOfExpression(part, { ...scope, bound }) : PRESENT;
  const each: Shape = loop.groups ? { ...PRESENT, container: 'tuple', each: inner(loop.value) } : inner(loop.value);
  const result: Shape = { ...PRESENT, container: loop.key ? 'object' : 'tuple', each };
  return [collection, inner(loop.key), inner(loop.condition)].reduce(tainted, result);
}

function collectionOf(container: Container, elements: readonly Shape[]): Shape {
  return { ...PRESENT, container, each: elements.length > 0 ? elements.reduce(either) : undefined };
}

function isTyped({ container }: Shape): boolean {
  return container === 'list' || container === 'map';
}

function leavesOf(shape: Shape): Shape[] {
  return partsOf(shape).flatMap((part) => (isSequence(part) ? leavesOf(part) : part));
}

/** The functions named here keep marks where they lie. All others mark their whole result. */
function shapeOfCall({ name, args, expandsLast }: Call, scope: ShapeScope): Shape {
  const shapes = args.map((argument, at) => {
    const shape = shapeOfExpression(argument, scope);
    return expandsLast && at === args.length - 1 ? anyElementOf(shape) : shape;
  });
  const [first = UNKNOWN, second = UNKNOWN] = shapes;
  switch (name) {
    case 'sensitive':
      return tainted(first, MARKED);
    case 'nonsensitive':
      return { ...first, marked: false, secret: false };
    case 'can':
    case 'issensitive':
      return PRESENT;
    case 'length':
    case 'keys':
      return tainted(PRESENT, first);
    case 'try':
      return shapes.reduce(either, first);
    case 'element':
      return anyElementOf(first);
    case 'lookup': {
      const key = args[1];
      const found = key?.kind === 'literal' ? fieldOf(first, String(key.value)) : anyElementOf(first);
      return either(found, shapes[2] ?? found);
    }
    case 'tolist':
    case 'tomap':
      return { ...first, container: name === 'tolist' ? 'list' : 'map' };
    case 'values':
    case 'concat':
      return shapes.reduce(tainted, collectionOf(shapes.every(isTyped) ? 'list' : 'tuple', shapes.flatMap(partsOf)));
    case 'slice':
    case 'reverse':
      return tainted(collectionOf(isTyped(first) ? 'list' : 'tuple', partsOf(first)), first);
    case 'flatten':
      return tainted(collectionOf('tuple', leavesOf(first)), first);
    case 'zipmap':
      return computedFrom([first], tainted(collectionOf(isTyped(second) ? 'map' : 'object', partsOf(second)), second));
    case 'merge': {
      const keys = new Map(shapes.flatMap((shape) => [...shape.keys]));
      return shapes.reduce(tainted, {
        ...PRESENT,
        container: 'object',
        keys,
        each: shapes.findLast(({ each }) => each)?.each,
      });
    }
    default:
      return computedFrom(shapes, MAY_GIVE_NULL.has(name) || name.includes('::') ? UNKNOWN : PRESENT);
  }
}

/** Follows the engine's rules for how sensitivity spreads, without knowing any value. */
export function shapeOfExpression(written: Expression, scope: ShapeScope): Shape {
  const expression = unwrap(written);
  const of = (inner: Expression): Shape => shapeOfExpression(inner, scope);
  switch (expression.kind) {
    case 'literal':
      return shapeOfValue(expression.value);
    case 'variable':
      return scope.bound.get(expression.name) ?? UNKNOWN;
    case 'traversal': {
      const { base, steps } = expression;
      const target =
        base.kind === 'variable' && !scope.bound.has(base.name) ? addressOfTraversal(base.name, steps) : undefined;
      if (!target) return afterSteps(of(base), steps, scope);
      const rest = steps.slice(target.steps);
      const key = rest.find((step) => step.kind === 'attribute');
      return afterSteps(scope.shapeOf(target.address, key?.name), rest, scope);
    }
    case 'tuple':
      return {
        ...PRESENT,
        container: 'tuple',
        keys: new Map(expression.items.map((item, at) => [String(at), of(item)])),
      };
    case 'object': {
      const named = expression.entries.flatMap(({ key, value }): [string, Shape][] =>
        key.kind === 'literal' ? [[String(key.value), of(value)]] : [],
      );
      const computed = expression.entries.filter(({ key }) => key.kind !== 'literal');
      const each = computed.length > 0 ? computed.map(({ value }) => of(value)).reduce(either) : undefined;
      return computedFrom(
        computed.map(({ key }) => of(key)),
        { ...PRESENT, container: 'object', keys: new Map(named), each },
      );
    }
    case 'for':
      return shapeOfFor(expression, scope);
    case 'call':
      return shapeOfCall(expression, scope);
    case 'conditional': {
      const [whenTrue, whenFalse] = [of(expression.whenTrue), of(expression.whenFalse)];
      const result = tainted(either(whenTrue, whenFalse), of(expression.condition));
      // Tuples of different lengths are turned into lists, as in `on ? [a] : []`.
      return isSequence(whenTrue) && whenTrue.keys.size !== whenFalse.keys.size
        ? { ...result, container: 'list' }
        : result;
    }
    default:
      return computedFrom(childrenOf(expression).map(of), expression.kind === 'template' ? shapeOfValue('') : PRESENT);
  }
}
