import type { Block, FileBlock } from '../hcl/ast.js';
import { literalValue, type Value } from '../hcl/literal.js';
import { attributeOf, blocksOf } from '../hcl/query.js';
import type { Declaration, FileAttribute } from './model.js';

export interface EffectiveBody {
  readonly attributes: readonly FileAttribute[];
  readonly blocks: readonly FileBlock[];
}

function kindOf(block: Block): string {
  return block.type === 'dynamic' ? (block.labels[0] ?? '') : block.type;
}

/** What is left of a block once its overrides apply: a later argument or kind of nested block replaces an earlier one. */
export function effectiveBody({ parts }: Pick<Declaration, 'parts'>): EffectiveBody {
  let attributes: FileAttribute[] = [];
  let blocks: FileBlock[] = [];
  for (const { file, block: part } of parts) {
    const { body } = part;
    if (attributes.length + blocks.length > 0) {
      const replaced = new Set([...body.attributes.map(({ name }) => name), ...body.blocks.map(kindOf)]);
      // The engine merges `lifecycle` argument by argument.
      replaced.delete('lifecycle');
      attributes = attributes.filter(({ attribute }) => !replaced.has(attribute.name));
      blocks = blocks.filter(({ block }) => !replaced.has(kindOf(block)));
    }
    for (const attribute of body.attributes) attributes.push({ file, attribute });
    for (const block of body.blocks) blocks.push({ file, block });
  }
  return { attributes, blocks };
}

export function argumentOf({ parts }: Pick<Declaration, 'parts'>, name: string): FileAttribute | undefined {
  let found: FileAttribute | undefined;
  for (const { file, block } of parts) {
    const attribute = attributeOf(block.body, name);
    if (attribute) found = { file, attribute };
  }
  return found;
}

export function literalArgument(declaration: Pick<Declaration, 'parts'>, name: string): Value | undefined {
  const found = argumentOf(declaration, name);
  return found && literalValue(found.attribute.value);
}

/** The engine accepts `"true"` for `true`. */
export function isSet(declaration: Pick<Declaration, 'parts'>, flag: string): boolean {
  return String(literalArgument(declaration, flag)) === 'true';
}

export function refusesNull(variable: Declaration): boolean {
  return String(literalArgument(variable, 'nullable')) === 'false';
}

export type Repetition = 'count' | 'for_each' | 'enabled' | 'single';

/** `enabled` is OpenTofu's: one instance, or null. */
export function repetitionOf(declaration: Pick<Declaration, 'parts'>): Repetition {
  if (argumentOf(declaration, 'count')) return 'count';
  if (argumentOf(declaration, 'for_each')) return 'for_each';
  const optional = declaration.parts.some(({ block }) =>
    blocksOf(block.body, 'lifecycle').some(({ body }) => attributeOf(body, 'enabled')),
  );
  return optional ? 'enabled' : 'single';
}
