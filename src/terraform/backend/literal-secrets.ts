import { isCredentialName } from '../../base/secret-names.js';
import { couldBeSecret, secretShape } from '../../base/secret-shapes.js';
import type { Attribute, Body, Expression } from '../hcl/ast.js';
import { literalValue } from '../hcl/literal.js';
import { attributesIn, childrenOf, unwrap } from '../hcl/query.js';
import { withoutSecretOptions } from './credentials.js';

/** What the code spells out of a string. A blank stands for each part that is computed. */
function spelling(expression: Expression): string {
  if (expression.kind === 'template') return expression.parts.map(spelling).join('');
  return expression.kind === 'literal' ? String(expression.value) : ' ';
}

/** Whether the code of the argument called `name` spells out a credential, even as part of what it computes. */
export function holdsLiteralSecret(name: string, written: Expression): boolean {
  const expression = unwrap(written);
  if (expression.kind === 'object') {
    return expression.entries.some(({ key, value }) => holdsLiteralSecret(String(literalValue(key)), value));
  }
  const value = literalValue(expression);
  if (typeof value === 'string' && isCredentialName(name) && couldBeSecret(value)) return true;
  if (secretShape(spelling(expression)) !== undefined) return true;
  const words = expression.kind === 'tuple' ? expression.items.map(spelling) : [];
  return (
    withoutSecretOptions(words).length < words.length ||
    childrenOf(expression).some((part) => holdsLiteralSecret('', part))
  );
}

/** The arguments of a block, at any depth, that spell out a credential. */
export function literalSecrets(body: Body): Attribute[] {
  return attributesIn(body).filter(({ name, value }) => holdsLiteralSecret(name, value));
}
