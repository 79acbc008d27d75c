import { argumentOf, literalArgument, repetitionOf } from '../../terraform/config/merge.js';
import type { Configuration, Declaration, Module, ModuleCall } from '../../terraform/config/model.js';
import { rootResolver } from '../../terraform/config/values.js';
import type { Call, Expression, Step } from '../../terraform/hcl/ast.js';
import { literalValue, type Resolver, staticKey } from '../../terraform/hcl/literal.js';
import { unquote, unwrap } from '../../terraform/hcl/query.js';
import { addressOfTraversal } from '../../terraform/references/references.js';

export interface Field {
  readonly type: Type;
  readonly optional?: boolean | undefined;
  /** The code of the default in `optional(TYPE, DEFAULT)`. */
  readonly fallback?: string | undefined;
}

/** A type constraint, or what is known of a value. `present` says that the value is never null. */
export type Type = { readonly present?: boolean | undefined } & (
  | { readonly kind: 'any' | 'string' | 'number' | 'bool' }
  | { readonly kind: 'list' | 'set' | 'map'; readonly element: Type }
  | { readonly kind: 'object'; readonly fields: ReadonlyMap<string, Field> }
  | { readonly kind: 'tuple'; readonly items: readonly Type[] }
);

export type Inference = (expression: Expression) => Type;

export const ANY: Type = { kind: 'any' };

const RESULTS: ReadonlyMap<string, 'string' | 'number' | 'bool'> = new Map([
  ...'format join lower upper title replace substr trimspace trimprefix trimsuffix file jsonencode yamlencode base64encode cidrsubnet cidrhost'
    .split(' ')
    .map((name) => [name, 'string'] as const),
  ...['length', 'min', 'max', 'ceil', 'floor'].map((name) => [name, 'number'] as const),
  ...['can', 'contains', 'alltrue', 'anytrue', 'startswith', 'endswith'].map((name) => [name, 'bool'] as const),
]);

function readField(written: Expression, source: string): Field {
  if (written.kind !== 'call' || written.name !== 'optional') return { type: readType(written, source) };
  const [inner, given] = written.args;
  const fallback = given && literalValue(given) !== null ? source.slice(given.start, given.end) : undefined;
  return {
    type: { ...(inner ? readType(inner, source) : ANY), present: fallback !== undefined },
    optional: true,
    fallback,
  };
}

function readType(expression: Expression, source: string): Type {
  const written = unwrap(expression);
  const kind = written.kind === 'variable' || written.kind === 'call' ? written.name : 'any';
  const inner = written.kind === 'call' ? written.args[0] : undefined;
  if (kind === 'string' || kind === 'number' || kind === 'bool') return { kind };
  if (kind === 'list' || kind === 'set' || kind === 'map')
    return { kind, element: inner ? readType(inner, source) : ANY };
  if (kind === 'tuple' && inner?.kind === 'tuple')
    return { kind, items: inner.items.map((item) => readType(item, source)) };
  if (kind !== 'object' || inner?.kind !== 'object') return ANY;
  return {
    kind,
    fields: new Map(inner.entries.map(({ key, value }) => [String(literalValue(key)), readField(value, source)])),
  };
}

export function declaredType(variable: Declaration): Type {
  const written = argumentOf(variable, 'type');
  if (!written) return ANY;
  const { value } = written.attribute;
  return readType(unquote(value), value.kind === 'literal' ? String(value.value) : written.file.text);
}

export function refusesNull(variable: Declaration): boolean {
  return String(literalArgument(variable, 'nullable')) === 'false';
}

/** The types of a collection's elements or an object's fields, when they are known. */
export function partsOf(type: Type): readonly Type[] | undefined {
  if ('element' in type) return [type.element];
  if (type.kind === 'object') return Array.from(type.fields.values(), (field) => field.type);
  return type.kind === 'tuple' ? type.items : undefined;
}

export function partOf(type: Type, key: string | number | undefined): Type {
  if ('element' in type) return type.element;
  if (type.kind === 'object') return (key !== undefined && type.fields.get(String(key))?.type) || ANY;
  return (type.kind === 'tuple' && type.items[Number(key)]) || ANY;
}

function follow(start: Type, steps: readonly Step[]): Type {
  return steps.reduce((type, step) => partOf(type, staticKey(step)), start);
}

function commonPrimitive(collection: Type): Type {
  const [first = ANY, ...others] = partsOf(collection) ?? [];
  return 'element' in first ||
    first.kind === 'object' ||
    first.kind === 'tuple' ||
    others.some(({ kind }) => kind !== first.kind)
    ? ANY
    : { kind: first.kind };
}

function primitiveOf(value: unknown): Type {
  if (typeof value === 'boolean') return { kind: 'bool', present: true };
  if (typeof value === 'number') return { kind: 'number', present: true };
  return typeof value === 'string' ? { kind: 'string', present: true } : ANY;
}

/** What can be told of an expression's type in the root, without a provider's schema. It spares needless conversions. */
export function typeInference(config: Configuration): Inference {
  return inferenceIn(config.root, rootResolver(config));
}

function inferenceIn(root: Module, resolve: Resolver): Inference {
  const known = new Map<string, Type>();
  let depth = 0;

  function ofAddress(address: string): Type {
    if (/^(path|terraform)\.(?!applying)/.test(address)) return primitiveOf('');
    const variable = root.variables.get(address);
    if (variable) {
      const type = declaredType(variable);
      if (type.kind === 'any') return primitiveOf(resolve('var', address.slice('var.'.length)));
      return { ...type, present: refusesNull(variable) };
    }
    const value = root.locals.get(address)?.parts.at(-1)?.attribute.value;
    if (value && !known.has(address) && depth < 100) {
      depth++;
      known.set(address, ANY).set(address, infer(value));
      depth--;
    }
    return known.get(address) ?? ANY;
  }

  function ofOutput(call: ModuleCall, name: string | number | undefined): Type {
    const output =
      call.local && repetitionOf(call) === 'single' ? call.module?.outputs.get(`output.${name}`) : undefined;
    const value = output && argumentOf(output, 'value')?.attribute.value;
    return call.module && value ? inferenceIn(call.module, () => undefined)(value) : ANY;
  }

  function ofCall({ name, args, expandsLast }: Call): Type {
    const kind = RESULTS.get(name);
    if (kind) return { kind, present: true };
    const types = expandsLast ? [ANY] : args.map(infer);
    if (name === 'sensitive') return types[0] ?? ANY;
    const cast = /^to(string|number|bool)$/.exec(name)?.[1] as 'string' | 'number' | 'bool' | undefined;
    if (cast) return { kind: cast, present: types[0]?.present };
    const collection = /^to(list|set|map)$/.exec(name)?.[1] as 'list' | 'set' | 'map' | undefined;
    if (collection) return { kind: collection, element: commonPrimitive(types[0] ?? ANY), present: types[0]?.present };
    const objects = types.flatMap((type) => (type.kind === 'object' && type.present ? [type.fields] : []));
    if (name !== 'merge' || objects.length < types.length) return ANY;
    return { kind: 'object', present: true, fields: new Map(objects.flatMap((fields) => [...fields])) };
  }

  function infer(written: Expression): Type {
    const expression = unwrap(written);
    switch (expression.kind) {
      case 'literal':
        return primitiveOf(expression.value);
      case 'template':
        return primitiveOf('');
      case 'operation':
        return primitiveOf(expression.operators.every((operator) => '+-*/%'.includes(operator)) ? 0 : true);
      case 'call':
        return ofCall(expression);
      case 'tuple':
        return { kind: 'tuple', present: true, items: expression.items.map(infer) };
      case 'object': {
        if (expression.entries.some(({ key }) => key.kind !== 'literal')) return { ...ANY, present: true };
        const fields = expression.entries.map(
          ({ key, value }) => [String(literalValue(key)), { type: infer(value) }] as const,
        );
        return { kind: 'object', present: true, fields: new Map(fields) };
      }
      case 'for':
        return { ...ANY, present: true };
      case 'conditional': {
        const [a, b] = [infer(expression.whenTrue), infer(expression.whenFalse)];
        return { ...(a.kind === b.kind && !partsOf(a) ? a : ANY), present: a.present && b.present };
      }
      case 'traversal': {
        const { base, steps } = expression;
        const target = base.kind === 'variable' ? addressOfTraversal(base.name, steps) : undefined;
        const rest = steps.slice(target?.steps);
        if (!target || rest.some(({ kind }) => kind === 'splat')) return ANY;
        const call = root.calls.get(target.address);
        if (call) return follow(ofOutput(call, staticKey(rest[0])), rest.slice(1));
        const names = rest.flatMap((step) => (step.kind === 'attribute' ? [step.name] : []));
        // Some other providers have numbers for ids.
        const hasTextId = /^(data\.)?(aws|azurerm|google|terraform|null|tls|local)_|^random_/.test(target.address);
        if (hasTextId && /^(id|arn)$/.test(names.join('.')) && rest.at(-1)?.kind === 'attribute')
          return { kind: 'string' };
        return follow(ofAddress(target.address), rest);
      }
      default:
        return ANY;
    }
  }
  return infer;
}
