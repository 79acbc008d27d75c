import type { Expression, Step } from './ast.js';

export type Value = string | number | boolean | null | readonly Value[] | { readonly [key: string]: Value };

/** Gives the value of `var.name`, `local.name` and the like, when it is known. */
export type Resolver = (root: string, name: string) => Value | undefined;

function allKnown(values: readonly (Value | undefined)[]): values is readonly Value[] {
  return !values.includes(undefined);
}

/** The key that a step selects, when it is written out. */
export function staticKey(step: Step | undefined): string | number | undefined {
  if (step?.kind === 'attribute') return step.name;
  if (step?.kind !== 'index' || step.key.kind !== 'literal') return undefined;
  const { value } = step.key;
  return typeof value === 'string' || typeof value === 'number' ? value : undefined;
}

function follow(start: Value | undefined, steps: readonly Step[], resolve: Resolver | undefined): Value | undefined {
  let value = start;
  for (const step of steps) {
    const key = step.kind === 'index' ? literalValue(step.key, resolve) : staticKey(step);
    if (typeof value !== 'object' || value === null || key === undefined) return undefined;
    value = Object.hasOwn(value, String(key)) ? (value as Record<string, Value>)[String(key)] : undefined;
  }
  return value;
}

/** The value of an expression that needs no function and no resource; otherwise `undefined`. */
export function literalValue(expression: Expression, resolve?: Resolver): Value | undefined {
  const evaluate = (inner: Expression): Value | undefined => literalValue(inner, resolve);
  switch (expression.kind) {
    case 'literal':
      return expression.value;
    case 'parentheses':
      return evaluate(expression.inner);
    case 'template': {
      const parts = expression.parts.map(evaluate);
      if (expression.unwraps) return parts[0];
      return allKnown(parts) && parts.every((part) => typeof part !== 'object') ? parts.join('') : undefined;
    }
    case 'tuple': {
      const items = expression.items.map(evaluate);
      return allKnown(items) ? items : undefined;
    }
    case 'object': {
      const entries = expression.entries.map(({ key, value }) => [evaluate(key), evaluate(value)]);
      return entries.every(allKnown) ? Object.fromEntries(entries) : undefined;
    }
    case 'conditional': {
      const condition = evaluate(expression.condition);
      return typeof condition === 'boolean'
        ? evaluate(condition ? expression.whenTrue : expression.whenFalse)
        : undefined;
    }
    case 'operation': {
      const [operand, second] = expression.operands;
      const value = operand && !second ? evaluate(operand) : undefined;
      if (expression.operators[0] === '-') return typeof value === 'number' ? -value : undefined;
      return typeof value === 'boolean' ? !value : undefined;
    }
    case 'traversal': {
      const { base, steps } = expression;
      if (base.kind !== 'variable') return follow(evaluate(base), steps, resolve);
      const name = staticKey(steps[0]);
      return name === undefined ? undefined : follow(resolve?.(base.name, String(name)), steps.slice(1), resolve);
    }
    default:
      return undefined;
  }
}
