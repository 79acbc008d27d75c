import { compareText } from '../../base/collections.js';
import { effectiveBody } from '../../terraform/config/merge.js';
import type { Declaration } from '../../terraform/config/model.js';
import type { Attribute, Block, Expression } from '../../terraform/hcl/ast.js';
import { unwrap } from '../../terraform/hcl/query.js';

/** Equal for expressions that differ only in layout and comments. It may hold secrets. */
export function fingerprintOf(expression: Expression): string {
  return JSON.stringify(unwrap(expression), (key, value) => (key === 'start' || key === 'end' ? undefined : value));
}

function ofItems(attributes: readonly Attribute[], blocks: readonly Block[]): string {
  return JSON.stringify([
    attributes.map(({ name, value }) => `${name} ${fingerprintOf(value)}`).sort(compareText),
    blocks.map(({ type, labels, body }) => [type, labels, ofItems(body.attributes, body.blocks)]),
  ]);
}

/** The same for a block's body. Its name and its alias do not count. */
export function fingerprintOfBlock(declaration: Pick<Declaration, 'parts'>): string {
  const { attributes, blocks } = effectiveBody(declaration);
  return ofItems(
    attributes.map(({ attribute }) => attribute).filter(({ name }) => name !== 'alias'),
    blocks.map(({ block }) => block),
  );
}

export const EMPTY_BLOCK: string = ofItems([], []);
