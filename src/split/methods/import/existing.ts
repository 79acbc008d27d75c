import type { CodeSurvey } from '../../../estate/graph/from-code.js';
import { formatAddress, formatKeyless, formatResource } from '../../../terraform/address/address.js';
import type { FileBlock } from '../../../terraform/hcl/ast.js';
import { addressOf, attributeOf } from '../../../terraform/hcl/query.js';

/** Drops the monolith's `import` blocks that have done their work. An address takes only one, and theirs may name an older object. */
export function withoutSpentImports(survey: CodeSurvey): CodeSurvey {
  const held = [...survey.holdings.values()].flat().map(({ settled }) => settled);
  const instances = new Set(
    held.flatMap(({ address, instances }) => instances.map(({ key }) => formatResource(address, key))),
  );
  const resources = new Set(held.map(({ address }) => formatKeyless(address)));
  const isSpent = ({ block }: FileBlock): boolean => {
    const to = block.type === 'import' ? addressOf(block.body, 'to') : undefined;
    if (!to?.resource) return false;
    return attributeOf(block.body, 'for_each')
      ? resources.has(formatKeyless({ ...to.resource, module: to.module }))
      : instances.has(formatAddress(to));
  };
  const companions = new Map(
    Array.from(survey.companions, ([unit, blocks]) => [unit, blocks.filter((block) => !isSpent(block))]),
  );
  return { ...survey, companions };
}
