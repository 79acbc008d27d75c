import { getOrCreate } from '../../base/collections.js';
import { argumentOf } from '../config/merge.js';
import type { FileAttribute, Module } from '../config/model.js';
import type { Expression, Step } from '../hcl/ast.js';
import { literalValue, type Resolver, staticKey } from '../hcl/literal.js';
import { unwrap } from '../hcl/query.js';
import type { Code } from './code.js';
import { addressOfTraversal, type Reference } from './references.js';
import { bindingOf } from './trace.js';

const MAX_CHAIN = 20;

export function forEachOf(code: Code, block: string): FileAttribute | undefined {
  const declaration = code.declarationOf(block);
  return declaration && argumentOf(declaration, 'for_each');
}

/** The references that are written in a block's `for_each`. */
export function referencesInForEach(code: Code, block: string): Reference[] {
  const { file, attribute } = forEachOf(code, block) ?? {};
  return code
    .referencesOf(block)
    .filter(
      (one) => attribute && one.file === file && attribute.start <= one.span.start && one.span.end <= attribute.end,
    );
}

/** The address in an expression that is no more than `local.x` or `var.x`. */
function bareAddress(value: Expression): string | undefined {
  if (value.kind !== 'traversal' || value.base.kind !== 'variable' || value.steps.length !== 1) return undefined;
  return addressOfTraversal(value.base.name, value.steps)?.address;
}

/** What a bare `local.x` stands for. Any other expression stands for itself. */
function throughLocals(root: Module, written: Expression, depth: number = 0): Expression {
  const value = unwrap(written);
  const local = root.locals.get(bareAddress(value) ?? '')?.parts.at(-1);
  return local && depth < MAX_CHAIN ? throughLocals(root, local.attribute.value, depth + 1) : value;
}

function writtenKeys(value: Expression): string[] | undefined {
  if (value.kind !== 'object' || value.entries.some(({ key }) => key.kind !== 'literal')) return undefined;
  return value.entries.map(({ key }) => String(literalValue(key)));
}

/** The keys of a local that is written as an object. */
export function entriesOfLocal({ root }: Code, address: string): string[] | undefined {
  const local = root.locals.get(address)?.parts.at(-1);
  return local && writtenKeys(throughLocals(root, local.attribute.value));
}

/** The keys that a collection gives `for_each`, as far as the code and the variables' values show them. */
export function keysInCode(root: Module, written: Expression, resolve: Resolver): string[] | undefined {
  const value = throughLocals(root, written);
  if (value.kind === 'call' && /^(toset|tomap|keys|merge|concat|setunion)$/.test(value.name) && !value.expandsLast) {
    const parts = value.args.map((argument) => keysInCode(root, argument, resolve));
    return parts.every((part) => part !== undefined) ? parts.flat() : undefined;
  }
  const known = literalValue(value, resolve);
  if (typeof known !== 'object' || known === null) return writtenKeys(value);
  return Array.isArray(known) ? known.map(String) : Object.keys(known);
}

/** The collection whose keys an expression keeps: `x` in `toset(keys(x))` and in `{ for k, v in x : k => … }`. */
function sourceOfKeys(written: Expression): Expression {
  const value = unwrap(written);
  const key = value.kind === 'for' && value.key ? unwrap(value.key) : undefined;
  if (value.kind === 'for' && key?.kind === 'variable' && key.name === value.keyName)
    return sourceOfKeys(value.collection);
  const [inner] = value.kind === 'call' && value.name === 'toset' ? value.args : [];
  return inner?.kind === 'call' && inner.name === 'keys' && inner.args[0] ? sourceOfKeys(inner.args[0]) : value;
}

function hasSetType(code: Code, written: Expression): boolean {
  const value = throughLocals(code.root, written);
  if (value.kind === 'call') return /^(toset|set\w+|fileset)$/.test(value.name);
  const variable = code.root.variables.get(bareAddress(value) ?? '');
  const type = variable && argumentOf(variable, 'type')?.attribute.value;
  return type?.kind === 'call' && type.name === 'set';
}

const byDeclaration = new WeakMap<readonly Reference[], ReadonlySet<Reference>>();

/**
 * The references by which each instance of a block reads only the element that has its own key: `x[each.key]`, and
 * `for_each = x` itself. A `depends_on` counts too, since all that an instance can mean by it is its counterpart.
 */
export function readsByOwnKey(code: Code, block: string): ReadonlySet<Reference> {
  const references = code.referencesOf(block);
  return getOrCreate(byDeclaration, references, () => {
    const forEach = forEachOf(code, block);
    if (!forEach) return new Set();
    const source = sourceOfKeys(forEach.attribute.value);
    const branches = source.kind === 'conditional' ? [source.whenTrue, source.whenFalse].map(sourceOfKeys) : [];
    const names = hasSetType(code, forEach.attribute.value) ? ['key', 'value'] : ['key'];
    const isOwnKey = (step: Step | undefined): boolean => {
      const key = step?.kind === 'index' ? unwrap(step.key) : undefined;
      if (key?.kind !== 'traversal' || key.base.kind !== 'variable' || key.base.name !== 'each') return false;
      return key.steps.length === 1 && names.includes(String(staticKey(key.steps[0])));
    };
    const byOwnKey = (reference: Reference): boolean => {
      const { file, span } = reference;
      if (reference.kind === 'order') return code.isUnit(reference.address);
      if (reference.kind !== 'value') return (span as { steps?: readonly Step[] }).steps?.some(isOwnKey) ?? false;
      const isAt = ({ start, end }: Expression): boolean =>
        file === forEach.file && span.start === start && span.end === end;
      // A conditional gives all elements one type, so a local would change with the entries that are left out.
      if (isAt(source) || (code.isUnit(reference.address) && branches.some(isAt))) return true;
      return isOwnKey(reference.rest[0]) && bindingOf(reference.scope, 'each')?.outer === undefined;
    };
    return new Set(references.filter(byOwnKey));
  });
}
