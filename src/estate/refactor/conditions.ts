import { nameOf } from '../../terraform/address/subject.js';
import type { FileBlock } from '../../terraform/hcl/ast.js';
import { type Opening, warn } from './model.js';
import { nativeBlock } from './native.js';

/** A local has no conditions of its own, so those of a variable or an output become a `check` block. */
export function asCheck(opening: Opening, subject: string, conditions: readonly FileBlock[]): string[] {
  const [first] = conditions;
  if (!first) return [];
  const { editor, names, prefix, original } = opening;
  const name = nameOf(names.claim(`check.${nameOf(subject)}`, prefix));
  const lines = conditions.flatMap(({ file, block }, at) => [
    ...(at > 0 ? [''] : []),
    'assert {',
    ...block.body.attributes.map((attribute) => `  ${attribute.name} = ${editor.codeOf(file, attribute.value)}`),
    '}',
  ]);
  warn(
    opening,
    first.file,
    first.block,
    `The ${first.block.type} of ${subject} in ${original} becomes check "${name}", which warns where it used to stop a plan. Terraform has check blocks from 1.5.`,
    'To have it stop a plan again, make it a precondition of a resource that reads the value.',
  );
  return [nativeBlock(`check "${name}"`, lines)];
}
