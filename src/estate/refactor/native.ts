import { hclString } from '../../base/quote.js';
import type { Expression, HclFile } from '../../terraform/hcl/ast.js';
import { Cursor } from '../../terraform/hcl/cursor.js';
import { applyEdits, type Edit } from '../../terraform/hcl/edit.js';
import { parseExpression } from '../../terraform/hcl/parse-expression.js';
import { parseTemplate } from '../../terraform/hcl/parse-template.js';
import { textOf } from '../../terraform/hcl/position.js';
import { printKey } from '../../terraform/hcl/print.js';

/** Escapes the text of a template for quotes, and leaves its interpolations alone. */
function escapesIn(source: string, parts: readonly Expression[]): Edit[] {
  return parts.flatMap((part): Edit[] => {
    if (/(?<!\$)\$\{~?\s*$/.test(source.slice(0, part.start))) return [];
    if (part.kind === 'literal') return [{ ...part, text: hclString(String(part.value)).slice(1, -1) }];
    const branches =
      part.kind === 'for' ? [part.value] : part.kind === 'conditional' ? [part.whenTrue, part.whenFalse] : [];
    return branches.flatMap((branch) => (branch.kind === 'template' ? escapesIn(source, branch.parts) : []));
  });
}

function fromJsonTemplate(path: string, source: string): string {
  const cursor = new Cursor(path, source);
  const template = parseTemplate({ cursor, delimiter: 'end', expression: parseExpression, start: 0 });
  if (template.kind === 'literal') return hclString(String(template.value));
  const only = template.unwraps ? template.parts[0] : undefined;
  if (!only) return `"${applyEdits(source, escapesIn(source, template.parts))}"`;
  const code = source.slice(only.start, only.end);
  return code.includes('\n') ? `(${code})` : code;
}

/** An expression in native syntax, with the edits inside it applied. Only JSON has to be spelt anew. */
export function nativeCode(file: HclFile, expression: Expression, edits: readonly Edit[]): string {
  if (file.syntax === 'native') return applyEdits(file.text, edits, expression);
  const inner = (part: Expression): string => nativeCode(file, part, edits);
  switch (expression.kind) {
    case 'literal':
      return typeof expression.value === 'string' ? hclString(expression.value) : textOf(file, expression);
    case 'tuple':
      return `[${expression.items.map(inner).join(', ')}]`;
    case 'object': {
      const entries = expression.entries.map(
        ({ key, value }) =>
          `${key.kind === 'literal' ? printKey(String(key.value)) : `(${inner(key)})`} = ${inner(value)}`,
      );
      return entries.length > 0 ? `{ ${entries.join(', ')} }` : '{}';
    }
    default:
      return fromJsonTemplate(file.path, JSON.parse(applyEdits(file.text, edits, expression)));
  }
}

/** A heredoc's closing marker must end its line. */
export function closable(code: string): string {
  const marker = /\n\s*([\w-]+)$/.exec(code)?.[1];
  return marker && new RegExp(`<<-?${marker}\\r?\\n`).test(code) ? `${code}\n` : code;
}

export function nativeBlock(header: string, lines: readonly string[]): string {
  return `${header} {\n${lines.map((line) => (line === '' ? '\n' : `  ${line}\n`)).join('')}}`;
}
