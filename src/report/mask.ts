import type { Attribute, Expression, HclFile, Literal } from '../terraform/hcl/ast.js';
import { applyEdits, type Edit } from '../terraform/hcl/edit.js';
import { textOf } from '../terraform/hcl/position.js';
import { childrenOf } from '../terraform/hcl/query.js';

const MASK = '…';
const READS_A_FILE = /^(file(base64)?(md5|sha1|sha256|sha512|exists|set)?|templatefile)$/;
const PLAIN_PATH = /^[\w./*-]*/;

/** The file with its comments blanked and every offset unchanged. */
export function withoutComments(file: HclFile): HclFile {
  const blanks = file.comments.map((span) => ({ ...span, text: textOf(file, span).replace(/[^\n]/g, ' ') }));
  return { ...file, text: applyEdits(file.text, blanks), comments: [] };
}

/**
 * An argument as written, line for line, with `…` for every string and number. No rule can tell which
 * literal is a secret, so only those stay that are structure: bare keys, indexes and file paths.
 */
export function maskedText(file: HclFile, attribute: Attribute, inModuleCall: boolean): string {
  const { name, value } = attribute;
  const isLocalSource =
    inModuleCall && name === 'source' && value.kind === 'literal' && /^\.\.?\//.test(String(value.value));
  return applyEdits(file.text, isLocalSource ? [] : masks(file, value), attribute);
}

function masks(file: HclFile, expression: Expression): Edit[] {
  if (expression.kind === 'literal') return maskWhole(file, expression);
  if (expression.kind !== 'template') {
    const structure = structuralLiterals(file, expression);
    return childrenOf(expression).flatMap((child) => (structure.has(child) ? [] : masks(file, child)));
  }
  return expression.parts.flatMap((part, index) => {
    if (part.kind !== 'literal') return masks(file, part);
    const path = isDirectory(expression.parts[index - 1]) ? (PLAIN_PATH.exec(textOf(file, part))?.[0] ?? '') : '';
    return [mask(file, part.start + path.length, part.end)];
  });
}

function structuralLiterals(file: HclFile, expression: Expression): Set<Expression> {
  const literals = (candidates: readonly Expression[]): Set<Expression> =>
    new Set(candidates.filter(({ kind }) => kind === 'literal'));
  switch (expression.kind) {
    case 'traversal':
      return literals(childrenOf(expression).slice(1));
    case 'call':
      return literals(READS_A_FILE.test(expression.name) ? expression.args.slice(0, 1) : []);
    case 'object':
      return literals(expression.entries.map(({ key }) => key).filter((key) => /^\p{L}/u.test(textOf(file, key))));
    default:
      return new Set();
  }
}

function isDirectory(part: Expression | undefined): boolean {
  return part?.kind === 'traversal' && part.base.kind === 'variable' && part.base.name === 'path';
}

function maskWhole(file: HclFile, literal: Literal): Edit[] {
  if (typeof literal.value === 'boolean' || literal.value === null) return [];
  const quote = Number(/^".*"$/s.test(textOf(file, literal)));
  return [mask(file, literal.start + quote, literal.end - quote)];
}

function mask(file: HclFile, start: number, end: number): Edit {
  return { start, end, text: textOf(file, { start, end }).replace(/\S(.*\S)?/g, MASK) };
}
