import { posix } from 'node:path';
import { hclString } from '../../base/quote.js';
import type { Expression, HclFile } from '../../terraform/hcl/ast.js';
import { type Edit, replaceCode, replaceWithString } from '../../terraform/hcl/edit.js';
import { textOf } from '../../terraform/hcl/position.js';
import { pathKeyword } from './path-pattern.js';

function insideString(text: string): string {
  return hclString(text).slice(1, -1);
}

/** Makes a path that was relative to the monolith reach the same place from a new root. */
export function repoint(file: HclFile, path: Expression, monolithFromRoot: string): Edit[] {
  if (path.kind === 'literal') return [replaceWithString(file, path, posix.join(monolithFromRoot, String(path.value)))];
  const keyword = pathKeyword(path);
  if (keyword)
    return [
      replaceCode(file, path, `"\${path.${keyword === 'cwd' ? 'cwd' : 'root'}}/${insideString(monolithFromRoot)}"`),
    ];
  const [first, second] = path.kind === 'template' ? path.parts : [];
  const anchored = first !== undefined && pathKeyword(first) !== undefined;
  const lead = anchored ? second : first;
  const ups =
    lead?.kind === 'literal' ? (anchored ? /^\/(\.\.\/)*/ : /^(\.\.?\/)*/).exec(textOf(file, lead))?.[0] : undefined;
  if (lead && ups !== undefined) {
    const way = `${anchored ? '/' : ''}${posix.join(monolithFromRoot, ups, '/')}`;
    return [replaceCode(file, { start: lead.start, end: lead.start + ups.length }, insideString(way))];
  }
  if (file.syntax === 'json' && file.text[path.start] === '"') {
    return [replaceCode(file, { start: path.start + 1, end: path.start + 1 }, `${monolithFromRoot}/`)];
  }
  return [
    replaceCode(file, { start: path.start, end: path.start }, `"${insideString(monolithFromRoot)}/\${`),
    replaceCode(file, { start: path.end, end: path.end }, '}"'),
  ];
}

/** What `path.cwd` was in the monolith. */
export function formerWorkingDirectory(file: HclFile, expression: Expression, monolithFromRoot: string): Edit {
  return replaceCode(file, expression, `abspath("\${path.root}/${insideString(monolithFromRoot)}")`);
}

/** Gives the monolith's directory to a root that runs in a copy. */
export const MONOLITH_VARIABLE = 'statesplit_monolith';

/** As `repoint`, for such a root. */
export function repointThroughVariable(file: HclFile, { start, end, kind }: Expression): Edit[] {
  const at = (offset: number, code: string): Edit => replaceCode(file, { start: offset, end: offset }, code);
  const lead = `\${var.${MONOLITH_VARIABLE}}/`;
  const isString = file.text[start] === '"' && (kind === 'literal' || kind === 'template');
  return isString ? [at(start + 1, lead)] : [at(start, `"${lead}\${`), at(end, '}"')];
}

/** Terragrunt adds its manifests to every directory that it copies. `compact` keeps the type of an empty result. */
export function withoutManifests(file: HclFile, { start, end }: Expression): Edit[] {
  return [
    replaceCode(file, { start, end: start }, 'toset(compact([for listed in '),
    replaceCode(file, { start: end, end }, ' : listed if substr(basename(listed), 0, 12) != ".terragrunt-"]))'),
  ];
}
