import type { Call, Expression, For, ObjectEntry, Step, Traversal } from '../hcl/ast.js';
import { literalValue, staticKey } from '../hcl/literal.js';
import { childrenOf, endOfSplat, unwrap } from '../hcl/query.js';
import {
  ALL,
  asOptional,
  asSingle,
  type Demand,
  NOTHING,
  namesParts,
  ofAnyElement,
  ofEach,
  ofField,
  ofKey,
  unite,
} from './demand.js';

/** A name bound by `for`, `dynamic` or `for_each`. It hides outer names, and gathers what is asked of it. */
export interface Binding {
  readonly name: string;
  demand: Demand;
  readonly outer: Binding | undefined;
}

export interface Tracer {
  readonly scope: Binding | undefined;
  /** Inside `try` or `can`. */
  readonly guarded: boolean;
  /** A traversal from a name that nothing binds. `demands[n]` is the demand on its value after n steps. */
  onTraversal(traversal: Traversal, root: string, demands: readonly Demand[], scope: Binding | undefined): void;
  onCall(call: Call): void;
}

export function bind(name: string, outer: Binding | undefined): Binding {
  return { name, demand: NOTHING, outer };
}

export function bindingOf(scope: Binding | undefined, name: string): Binding | undefined {
  let binding = scope;
  while (binding && binding.name !== name) binding = binding.outer;
  return binding;
}

/** Works back from the demand on a traversal's result to the demand before each step. */
function demandsAlong(steps: readonly Step[], result: Demand, guarded: boolean): Demand[] {
  const demands = new Array<Demand>(steps.length + 1);
  demands[steps.length] = result;
  // A splat maps the steps after it over a list, so the demand on its result is a demand on elements.
  const splatEnds: number[] = [];
  steps.forEach((step, at) => {
    if (step.kind === 'splat') splatEnds.push(endOfSplat(steps, at));
  });
  let demand = result;
  for (let at = steps.length - 1; at >= 0; at--) {
    const step = steps[at];
    const key = staticKey(step);
    for (const end of splatEnds) if (end === at + 1) demand = ofAnyElement(demand);
    if (step?.kind === 'splat') demand = { ...NOTHING, splat: demand };
    else demand = key === undefined ? ofEach(demand) : ofKey(key, demand, guarded);
    demands[at] = demand;
  }
  return demands;
}

function traceTraversal(traversal: Traversal, demand: Demand, tracer: Tracer): void {
  const { base, steps } = traversal;
  const demands = demandsAlong(steps, demand, tracer.guarded);
  if (base.kind === 'variable' && !bindingOf(tracer.scope, base.name))
    tracer.onTraversal(traversal, base.name, demands, tracer.scope);
  else trace(base, demands[0] ?? ALL, tracer);
  for (const step of steps) if (step.kind === 'index') trace(step.key, ALL, tracer);
}

function traceFor(loop: For, demand: Demand, tracer: Tracer): void {
  const element = bind(loop.valueName, loop.keyName === undefined ? tracer.scope : bind(loop.keyName, tracer.scope));
  const inner = { ...tracer, scope: element };
  const result = ofAnyElement(loop.key ? asSingle(demand) : demand);
  trace(loop.value, asOptional(loop.groups ? ofAnyElement(result) : result), inner);
  for (const part of [loop.key, loop.condition]) if (part) trace(part, ALL, inner);
  trace(loop.collection, ofEach(element.demand), tracer);
}

/** What a function needs of one argument. Any function that is not listed may need all of it. */
function demandOnArgument({ name, args, expandsLast }: Call, position: number, result: Demand): Demand {
  if (expandsLast) return ALL;
  const first = position === 0;
  switch (name) {
    case 'length':
    case 'keys':
      return ofEach(NOTHING);
    case 'try':
    case 'sensitive':
    case 'nonsensitive':
      return asOptional(result);
    case 'can':
      return NOTHING;
    case 'one':
    case 'element':
      return first ? ofEach(result) : ALL;
    case 'values':
    case 'slice':
    case 'reverse':
      return first ? ofEach(ofAnyElement(result)) : ALL;
    case 'concat':
      return ofEach(asOptional(ofAnyElement(result)));
    case 'merge':
      return ofEach(asOptional(ofAnyElement(asSingle(result))));
    case 'lookup': {
      const key = args[1];
      if (!first) return ALL;
      return key?.kind === 'literal' ? ofKey(String(key.value), result, true) : ofEach(result);
    }
    default:
      return ALL;
  }
}

function wholeNumber(expression: Expression | undefined): number | undefined {
  const value = expression && literalValue(expression);
  return (typeof value === 'number' || typeof value === 'string') && /^-?\d+$/.test(String(value))
    ? Number(value)
    : undefined;
}

/** A longer slice counts as reading every element. */
const LONGEST_SLICE = 1000;

/** The parts of one argument that give the wanted parts of a function's result, where the code shows which they are. */
export function partsOfArgument(
  { name, args, expandsLast }: Call,
  position: number,
  result: Demand,
): Demand | undefined {
  const through = (kind: Demand['through'], keys: readonly (readonly [string, Demand])[]): Demand => ({
    ...NOTHING,
    keys: new Map(keys),
    through: kind,
  });
  if (expandsLast) return undefined;
  if (name === 'merge')
    return namesParts(result) ? { ...asOptional(result), through: result.through ?? 'function' } : undefined;
  if (position > 0) return undefined;
  const [from, to] = [wholeNumber(args[1]), wholeNumber(args[2])];
  if (name === 'element' && from !== undefined) return through('function', [[String(from), result]]);
  if (name === 'slice' && from !== undefined && to !== undefined && from < to && to - from <= LONGEST_SLICE) {
    const element = ofAnyElement(result);
    const kind = result.through === 'conversion' ? result.through : 'function';
    return through(
      kind,
      Array.from({ length: to - from }, (_, at) => [String(from + at), element]),
    );
  }
  if ((name === 'tolist' || name === 'tomap') && namesParts(result))
    return through(
      'conversion',
      Array.from(result.keys.keys(), (key) => [key, ALL]),
    );
  return undefined;
}

export function readsLocal(written: Expression, scope?: Binding): boolean {
  const value = unwrap(written);
  if (value.kind !== 'traversal' || value.base.kind !== 'variable') return false;
  return value.base.name === 'local' && !bindingOf(scope, 'local');
}

/** One block, or a list of one item: however it is narrowed, its elements keep one type. */
function isUniform(value: Expression, scope: Binding | undefined): boolean {
  if (value.kind === 'tuple') return value.items.length === 1;
  if (value.kind !== 'traversal' || value.base.kind !== 'variable') return false;
  return value.base.name !== 'local' && !bindingOf(scope, value.base.name);
}

/** The engine gives both results one type, and beside `[]` or `{}` it gives one type to all elements as well. */
function canNarrow(branch: Expression, beside: Expression, scope: Binding | undefined): boolean {
  const other = unwrap(beside);
  if (other.kind === 'literal') return other.value === null;
  const isEmpty = (other.kind === 'tuple' || other.kind === 'object') && childrenOf(other).length === 0;
  return isEmpty && isUniform(unwrap(branch), scope);
}

export function demandOnEntry({ key }: ObjectEntry, demand: Demand): Demand | undefined {
  return key.kind === 'literal' ? ofField(demand, String(key.value)) : asOptional(ofAnyElement(demand));
}

/** Reports what an expression reads, given which parts of its value are wanted. */
export function trace(expression: Expression, demand: Demand, tracer: Tracer): void {
  switch (expression.kind) {
    case 'literal':
      return;
    case 'variable': {
      const binding = bindingOf(tracer.scope, expression.name);
      if (binding) binding.demand = unite(binding.demand, demand);
      return;
    }
    case 'traversal':
      traceTraversal(expression, demand, tracer);
      return;
    case 'for':
      traceFor(expression, demand, tracer);
      return;
    case 'call': {
      tracer.onCall(expression);
      const inner = expression.name === 'try' || expression.name === 'can' ? { ...tracer, guarded: true } : tracer;
      for (const [position, argument] of expression.args.entries()) {
        const parts = readsLocal(argument, tracer.scope) ? partsOfArgument(expression, position, demand) : undefined;
        trace(argument, parts ?? demandOnArgument(expression, position, demand), inner);
      }
      return;
    }
    case 'tuple': {
      const element = asOptional(ofAnyElement(demand));
      for (const item of expression.items) trace(item, element, tracer);
      return;
    }
    case 'object':
      for (const entry of expression.entries) {
        trace(entry.key, ALL, tracer);
        trace(entry.value, demandOnEntry(entry, asSingle(demand)) ?? NOTHING, tracer);
      }
      return;
    case 'conditional': {
      const { condition, whenTrue, whenFalse } = expression;
      trace(condition, ALL, tracer);
      trace(whenTrue, canNarrow(whenTrue, whenFalse, tracer.scope) ? demand : ALL, tracer);
      trace(whenFalse, canNarrow(whenFalse, whenTrue, tracer.scope) ? demand : ALL, tracer);
      return;
    }
    default: {
      const inner = unwrap(expression);
      if (inner !== expression) trace(inner, demand, tracer);
      else for (const part of childrenOf(expression)) trace(part, ALL, tracer);
    }
  }
}
