// A rehearsal plans a copy that lies beside the root. Code such as `basename(path.cwd)` would give another value there.
import { hclString } from '../../base/quote.js';
import { isOverrideFile } from '../../terraform/config/files.js';
import type { Block, Expression, HclFile, Span } from '../../terraform/hcl/ast.js';
import { applyEdits, type Edit } from '../../terraform/hcl/edit.js';
import { attributesIn, childrenOf } from '../../terraform/hcl/query.js';
import { pathKeyword } from '../layout/path-pattern.js';
import { formerWorkingDirectory, repoint } from '../layout/repoint.js';

const OVERRIDABLE = /^(locals|resource|data|module|provider|output)$/;
const NEVER_OVERRIDDEN = /^(lifecycle|precondition|provisioner|connection)$/;

function editsIn(file: HclFile, expression: Expression, way: string, isMadeAbsolute: boolean = false): Edit[] {
  const keyword = pathKeyword(expression);
  if (keyword === 'cwd') return [formerWorkingDirectory(file, expression, way)];
  if (keyword) return isMadeAbsolute ? repoint(file, expression, way) : [];
  const isAbspath = expression.kind === 'call' && expression.name === 'abspath';
  return childrenOf(expression).flatMap((child) => editsIn(file, child, way, isMadeAbsolute || isAbspath));
}

/** What an override of one item is matched by. */
const keyOf = ({ type, labels }: Block, name: string): string => JSON.stringify([type, labels, name]);

/** Override blocks by which such a copy sees the directory of the root, which is called `name`. Often there are none. */
export function ownDirectoryOverrides(files: readonly HclFile[], name: string): string {
  const isOverride = ({ path }: HclFile): boolean => isOverrideFile(path);
  // What the user overrides already must keep that value.
  const taken = new Set(
    files
      .filter(isOverride)
      .flatMap(({ body }) => body.blocks)
      .flatMap((block) =>
        [...block.body.attributes.map((one) => one.name), ...block.body.blocks.map(() => '')].map((item) =>
          keyOf(block, item),
        ),
      ),
  );
  const overrideOf = (file: HclFile, block: Block): string => {
    if (!OVERRIDABLE.test(block.type) || block.labels[0] === 'terraform_remote_state') return '';
    const edits = attributesIn(block.body).flatMap(({ value }) => editsIn(file, value, `../${name}`));
    const editsOf = ({ start, end }: Span): Edit[] => edits.filter((edit) => start <= edit.start && edit.end <= end);
    const isEdited = (item: Span): boolean => editsOf(item).length > 0;
    // Nested blocks replace all those of their type, so they go together.
    const nested = block.body.blocks.filter(({ type }) => !NEVER_OVERRIDDEN.test(type));
    const items = [
      ...block.body.attributes.filter((one) => isEdited(one) && !taken.has(keyOf(block, one.name))),
      ...(nested.some(isEdited) && !taken.has(keyOf(block, '')) ? nested : []),
    ];
    if (items.length === 0) return '';
    const alias = block.body.attributes.filter((one) => block.type === 'provider' && one.name === 'alias');
    const lines = [...alias, ...items].map((item) => `  ${applyEdits(file.text, editsOf(item), item)}\n`);
    return `${[block.type, ...block.labels.map((label) => hclString(label))].join(' ')} {\n${lines.join('')}}\n`;
  };
  return files
    .filter((file) => file.syntax === 'native' && !isOverride(file) && /abspath|path\.cwd/.test(file.text))
    .flatMap((file) => file.body.blocks.map((block) => overrideOf(file, block)))
    .join('');
}
