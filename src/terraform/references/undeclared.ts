import type { Diagnostic } from '../../base/diagnostic.js';
import { didYouMean } from '../../base/suggest.js';
import { whereIs } from '../hcl/position.js';
import type { Code } from './code.js';
import type { Reference } from './references.js';

/** References to nothing. The engine would refuse them too, and no root could be made to hold them. */
export function undeclaredReferences(code: Code): Diagnostic[] {
  const { resources, calls, readers, variables, locals, providers, outputs } = code.root;
  const declared = [resources, calls, readers, variables, locals, providers, outputs].flatMap((table) => [
    ...table.keys(),
  ]);
  const known = new Set(declared);
  const isMissing = ({ address, subject, kind, file }: Reference): boolean => {
    if (known.has(address) || kind === 'provider' || kind === 'function') return false;
    if (['var', 'local', 'module', 'data', 'ephemeral'].includes(subject.kind)) return true;
    // In JSON, the iterator of a nested `dynamic` block looks like a resource type.
    return (
      subject.kind === 'resource' &&
      /._/.test(subject.type ?? '') &&
      (file.syntax === 'native' || !/^(key|value)$/.test(subject.name))
    );
  };
  const missing = declared.flatMap((address) => code.referencesOf(address).filter(isMissing));
  return missing.map(({ address, file, span }, position) => ({
    code: 'undeclared-reference',
    where: whereIs(file, span),
    cause: `${address} is not declared in this root.`,
    remedy: `${position < 20 ? didYouMean(address, declared) : ''}Declare it, or correct the reference. If a generated file declares it, generate that file first.`,
  }));
}
