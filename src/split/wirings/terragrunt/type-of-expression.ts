import type { Call, Expression, For, Step } from '../../../terraform/hcl/ast.js';
import { staticKey } from '../../../terraform/hcl/literal.js';
import { endOfSplat, unquote, unwrap } from '../../../terraform/hcl/query.js';
import { addressOfTraversal } from '../../../terraform/references/references.js';
import {
  collectionOf,
  common,
  commonToAll,
  elementOf,
  type Kind,
  memberOf,
  OTHER,
  STRING,
  structureOf,
  type ValueType,
} from './value-type.js';

export interface TypeScope {
  /** Names bound by `for` and `for_each`. */
  readonly bound: ReadonlyMap<string, ValueType>;
  typeOf(address: string): ValueType;
}

const words = (text: string): ReadonlySet<string> => new Set(text.split(' '));
const GIVES_STRING = words(
  'format join jsonencode yamlencode lower upper replace substr trimspace trimprefix trimsuffix cidrsubnet cidrhost base64encode md5 sha1 sha256 file',
);
const GIVES_STRINGS = words('compact split sort formatlist cidrsubnets');
const GIVES_SET = words('toset setunion setintersection setsubtract fileset');
const KEEPS_TYPE = words('try coalesce coalescelist sensitive nonsensitive');

function afterSteps(start: ValueType, steps: readonly Step[]): ValueType {
  let type = start;
  for (const [at, step] of steps.entries()) {
    if (step.kind === 'splat') {
      const end = endOfSplat(steps, at);
      const each = afterSteps(type.kind === 'object' ? type : elementOf(type), steps.slice(at + 1, end));
      const kind = type.kind === 'list' || type.kind === 'set' ? 'list' : 'tuple';
      return type.kind === 'other' ? OTHER : afterSteps(collectionOf(kind, each), steps.slice(end));
    }
    const key = staticKey(step);
    type = key === undefined ? elementOf(type) : memberOf(type, String(key));
  }
  return type;
}

function typeOfFor(loop: For, scope: TypeScope): ValueType {
  const bound = new Map(scope.bound).set(loop.valueName, elementOf(typeOfExpression(loop.collection, scope)));
  if (loop.keyName !== undefined) bound.set(loop.keyName, OTHER);
  const value = typeOfExpression(loop.value, { ...scope, bound });
  return collectionOf(loop.key ? 'object' : 'tuple', loop.groups ? collectionOf('tuple', value) : value);
}

function typeOfCall({ name, args, expandsLast }: Call, scope: TypeScope): ValueType {
  const given = args.map((argument) => typeOfExpression(argument, scope));
  const types = expandsLast ? [...given.slice(0, -1), elementOf(given.at(-1) ?? OTHER)] : given;
  const [first = OTHER, second = OTHER] = types;
  const allAre = (kind: Kind): boolean => types.every((type) => type.kind === kind);
  if (GIVES_STRING.has(name)) return STRING;
  if (GIVES_STRINGS.has(name)) return collectionOf('list', STRING);
  if (GIVES_SET.has(name)) return collectionOf('set', elementOf(first));
  if (KEEPS_TYPE.has(name)) return types.slice(1).every(({ kind }) => kind === 'other') ? first : commonToAll(types);
  switch (name) {
    case 'tolist':
    case 'distinct':
    case 'range':
      return collectionOf('list', elementOf(first));
    case 'tomap':
      return collectionOf('map', elementOf(first));
    case 'keys':
      return collectionOf(first.kind === 'map' ? 'list' : 'tuple', STRING);
    case 'values':
      return collectionOf(first.kind === 'map' ? 'list' : 'tuple', elementOf(first));
    case 'slice':
    case 'reverse':
      return collectionOf(first.kind === 'list' || first.kind === 'set' ? 'list' : 'tuple', elementOf(first));
    case 'concat':
      return collectionOf(allAre('list') ? 'list' : 'tuple', commonToAll(types.map(elementOf)));
    case 'zipmap':
      return collectionOf(second.kind === 'list' ? 'map' : 'object', elementOf(second));
    case 'merge':
      if (allAre('map')) return commonToAll(types);
      return types.every(({ kind, each }) => kind === 'object' && !each)
        ? structureOf(
            'object',
            types.flatMap(({ keys }) => [...keys]),
          )
        : OTHER;
    case 'element':
    case 'one':
      return elementOf(first);
    case 'lookup':
      return args[1]?.kind === 'literal' ? memberOf(first, String(args[1].value)) : elementOf(first);
    default:
      return OTHER;
  }
}

/** The engine converts both results to one type, and tuples of different lengths to a list. */
function unified(a: ValueType, b: ValueType): ValueType {
  if (a.kind === 'other' || b.kind === 'other') return OTHER;
  const written = [a, b].every(({ kind, each }) => kind === 'tuple' && !each);
  if (written && a.keys.size !== b.keys.size) return collectionOf('list', elementOf(common(a, b)));
  if (a.kind === b.kind) return common(a, b);
  return [a, b].find(({ kind }) => kind === 'list' || kind === 'map' || kind === 'set') ?? OTHER;
}

export function typeOfExpression(written: Expression, scope: TypeScope): ValueType {
  const expression = unwrap(written);
  const of = (inner: Expression): ValueType => typeOfExpression(inner, scope);
  switch (expression.kind) {
    case 'literal':
      return typeof expression.value === 'string' ? STRING : OTHER;
    case 'template':
      return STRING;
    case 'variable':
      return scope.bound.get(expression.name) ?? OTHER;
    case 'traversal': {
      const { base, steps } = expression;
      const target = base.kind === 'variable' && !scope.bound.has(base.name) && addressOfTraversal(base.name, steps);
      return target ? afterSteps(scope.typeOf(target.address), steps.slice(target.steps)) : afterSteps(of(base), steps);
    }
    case 'tuple':
      return structureOf(
        'tuple',
        expression.items.map((item, at) => [String(at), of(item)]),
      );
    case 'object':
      return structureOf(
        'object',
        expression.entries.flatMap(({ key, value }) =>
          key.kind === 'literal' ? [[String(key.value), of(value)] as const] : [],
        ),
      );
    case 'for':
      return typeOfFor(expression, scope);
    case 'call':
      return typeOfCall(expression, scope);
    case 'conditional': {
      const results = [expression.whenTrue, expression.whenFalse];
      const [one, other] = results.filter((result) => result.kind !== 'literal' || result.value !== null).map(of);
      return one && other ? unified(one, other) : (one ?? OTHER);
    }
    default:
      return OTHER;
  }
}

/** A variable's `type`. Where that says `any`, the type is that of the value given. */
export function typeOfConstraint(written: Expression, given: ValueType): ValueType {
  const constraint = unquote(written);
  if (constraint.kind === 'variable')
    return constraint.name === 'any' ? given : constraint.name === 'string' ? STRING : OTHER;
  const inner = constraint.kind === 'call' ? constraint.args[0] : undefined;
  if (constraint.kind !== 'call' || !inner) return OTHER;
  const { name } = constraint;
  if (name === 'list' || name === 'set' || name === 'map')
    return collectionOf(name, typeOfConstraint(inner, elementOf(given)));
  if (name === 'optional') return typeOfConstraint(inner, given);
  const members: [string, Expression][] = [];
  if (inner.kind === 'tuple') for (const [at, item] of inner.items.entries()) members.push([String(at), item]);
  for (const { key, value } of inner.kind === 'object' ? inner.entries : [])
    if (key.kind === 'literal') members.push([String(key.value), value]);
  return structureOf(
    name === 'tuple' ? 'tuple' : 'object',
    members.map(([key, member]) => [key, typeOfConstraint(member, memberOf(given, key))]),
  );
}
