// What a setting may be, when variables and workspaces keep it from being one plain value.
import { unique } from '../../base/collections.js';
import { argumentOf } from '../../terraform/config/merge.js';
import type { Configuration, Module, ModuleCall } from '../../terraform/config/model.js';
import type { Expression, Step } from '../../terraform/hcl/ast.js';
import { literalValue } from '../../terraform/hcl/literal.js';

/** Stands in a string for a part that the code does not settle. */
export const UNKNOWN = '\uFFFF';

export type Possible = string | { readonly [key: string]: readonly Possible[] };

/** The possible values of an expression in one module. Never empty. */
export type Evaluate = (expression: Expression) => readonly Possible[];

const MOST_VALUES = 64;
const ANYTHING: readonly Possible[] = [UNKNOWN];

/** One of each list, in every combination, up to a limit. */
export function combinations<T>(lists: readonly (readonly T[])[]): T[][] {
  return lists.reduce<T[][]>(
    (found, list) => found.flatMap((start) => list.map((item) => [...start, item])).slice(0, MOST_VALUES),
    [[]],
  );
}

export function textsOf(values: readonly Possible[]): string[] {
  return unique(values.map((value) => (typeof value === 'string' ? value : UNKNOWN)));
}

function follow(values: readonly Possible[], step: Step, evaluate: Evaluate): readonly Possible[] {
  const keys = step.kind === 'attribute' ? [step.name] : step.kind === 'index' ? textsOf(evaluate(step.key)) : [];
  const found = values.flatMap((value) => {
    if (typeof value === 'string') return ANYTHING;
    const names = Object.keys(value);
    return (keys.includes(UNKNOWN) ? names : names.filter((name) => keys.includes(name))).flatMap(
      (name) => value[name] ?? [],
    );
  });
  return found.length > 0 ? found : ANYTHING;
}

function formatted([pattern = UNKNOWN, ...values]: readonly string[]): string {
  return /%[^svd]/.test(pattern) ? UNKNOWN : pattern.replace(/%./g, () => values.shift() ?? UNKNOWN);
}

function evaluatorOf(module: Module | undefined, variable: (name: string) => readonly Possible[]): Evaluate {
  const locals = new Map<string, readonly Possible[]>();
  function named(root: string, name: string): readonly Possible[] {
    if (root === 'var') return variable(name);
    if (root === 'path') return [name === 'module' ? (module?.directory ?? '.') : '.'];
    const local = root === 'local' ? module?.locals.get(`local.${name}`)?.parts.at(-1) : undefined;
    // Set first, so that a local that reads itself is merely unknown.
    if (local && !locals.has(name)) locals.set(name, ANYTHING).set(name, evaluate(local.attribute.value));
    return (local && locals.get(name)) ?? ANYTHING;
  }
  function evaluate(expression: Expression): readonly Possible[] {
    switch (expression.kind) {
      case 'literal':
        return [String(expression.value ?? '')];
      case 'parentheses':
        return evaluate(expression.inner);
      case 'template': {
        const parts = expression.parts.map(evaluate);
        if (expression.unwraps) return parts[0] ?? ANYTHING;
        return combinations(parts.map(textsOf)).map((texts) => texts.join(''));
      }
      case 'conditional':
        return [...evaluate(expression.whenTrue), ...evaluate(expression.whenFalse)];
      case 'tuple':
        return [Object.fromEntries(expression.items.map((item, index) => [index, evaluate(item)]))];
      case 'object':
        return [Object.fromEntries(expression.entries.map(({ key, value }) => [literalValue(key), evaluate(value)]))];
      case 'call': {
        const args = expression.args.map(evaluate);
        if (expression.name === 'get_terragrunt_dir') return ['.'];
        if (expression.name === 'abspath') return args[0] ?? ANYTHING;
        if (expression.name === 'format') return combinations(args.map(textsOf)).map(formatted);
        if (expression.name !== 'merge') return ANYTHING;
        return combinations(args).map((parts) => Object.assign({}, ...parts.filter((one) => typeof one !== 'string')));
      }
      case 'traversal': {
        const { base, steps } = expression;
        const [first] = steps;
        const isNamed = base.kind === 'variable' && first?.kind === 'attribute';
        const start = isNamed ? named(base.name, first.name) : evaluate(base);
        return steps.slice(isNamed ? 1 : 0).reduce((values, step) => follow(values, step, evaluate), start);
      }
      default:
        return ANYTHING;
    }
  }
  return evaluate;
}

/** For code that reads no variable and no local. */
export const evaluateAlone: Evaluate = evaluatorOf(undefined, () => ANYTHING);

function defaultOf(module: Module, name: string): readonly Possible[] {
  const variable = module.variables.get(`var.${name}`);
  const value = variable && argumentOf(variable, 'default')?.attribute.value;
  return value && literalValue(value) !== null ? evaluateAlone(value) : [];
}

/** A variable may have its default, or its value in any file of values. */
export function evaluatorOfRoot({ root, valueFiles }: Configuration): Evaluate {
  return evaluatorOf(root, (name) => {
    const setIn = valueFiles.flatMap(({ file, role }) =>
      file.body.attributes.filter((one) => one.name === name).map(({ value }) => ({ role, value })),
    );
    const given = setIn.flatMap(({ value }) => evaluateAlone(value));
    const values = setIn.some(({ role }) => role === 'auto') ? given : [...given, ...defaultOf(root, name)];
    return values.length > 0 ? values : ANYTHING;
  });
}

export function evaluatorOfCall(call: ModuleCall, module: Module, parent: Evaluate): Evaluate {
  return evaluatorOf(module, (name) => {
    const argument = argumentOf(call, name);
    const values = argument ? parent(argument.attribute.value) : defaultOf(module, name);
    return values.length > 0 ? values : ANYTHING;
  });
}
