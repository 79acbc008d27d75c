import { isDeepStrictEqual } from 'node:util';
import type { Expression } from '../hcl/ast.js';
import { literalValue, type Resolver, type Value } from '../hcl/literal.js';
import { argumentOf } from './merge.js';
import type { Configuration, Module } from './model.js';

/** Resolves `var.` and `local.` inside one module, as far as plain values go. */
export function resolverFor(
  module: Pick<Module, 'variables' | 'locals'>,
  given: ReadonlyMap<string, Value | undefined>,
): Resolver {
  const known = new Map<string, Value | undefined>();
  let depth = 0;
  const expressionOf = (address: string): Expression | undefined => {
    const variable = module.variables.get(address);
    return (variable ? argumentOf(variable, 'default') : module.locals.get(address)?.parts.at(-1))?.attribute.value;
  };
  const resolve: Resolver = (root, name) => {
    const address = `${root}.${name}`;
    if (root === 'var' && given.has(name)) return given.get(name);
    if (known.has(address) || depth > 100) return known.get(address);
    // Set first, so that a local that reads itself is merely unknown.
    known.set(address, undefined);
    const expression = expressionOf(address);
    depth++;
    if (expression) known.set(address, literalValue(expression, resolve));
    depth--;
    return known.get(address);
  };
  return resolve;
}

/** The code as each environment loads it. */
export function perEnvironment(config: Configuration): Configuration[] {
  return [...(config.byEnvironment?.values() ?? [config])];
}

/**
 * The root's variables in the engine's precedence, and the locals made from them. A value on which the
 * environments differ is unknown.
 */
export function rootResolver({
  root,
  valueFiles,
  environment,
  byEnvironment,
}: Pick<Configuration, 'valueFiles' | 'environment' | 'byEnvironment'> & {
  readonly root: Pick<Module, 'variables' | 'locals'>;
}): Resolver {
  if (byEnvironment) {
    const resolvers = Array.from(byEnvironment.values(), rootResolver);
    return (scope, name) => {
      const [first, ...others] = resolvers.map((resolve) => resolve(scope, name));
      return others.every((other) => isDeepStrictEqual(other, first)) ? first : undefined;
    };
  }
  const values = new Map<string, Value | undefined>(environment);
  for (const { file, role } of valueFiles) {
    if (role === 'unused') continue;
    for (const { name, value } of file.body.attributes) values.set(name, literalValue(value));
  }
  return resolverFor(root, values);
}
