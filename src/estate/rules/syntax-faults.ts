import type { YAMLError } from 'yaml';
import { type Fault, shown } from './names.js';

export interface LineFault extends Fault {
  readonly code: string;
  readonly line: number;
}

export function indentationFaults(lines: readonly string[], errors: readonly YAMLError[]): LineFault[] {
  const tabsMatter = errors.length > 0;
  const bad = lines.flatMap((line, index) => {
    const indent = /^\s*(?=[^\s#])/.exec(line)?.[0] ?? '';
    return /[^ \t]/.test(indent) || (tabsMatter && indent.includes('\t')) ? [{ line: index + 1, indent }] : [];
  });
  const [first] = bad;
  if (!first) return [];
  const what = first.indent.includes('\t') ? 'a tab' : 'a no-break space, as text copied from a web page often is';
  const more = bad.length > 1 ? ` So are ${bad.length - 1} more, down to line ${bad.at(-1)?.line}.` : '';
  const cause = `This line is indented with ${what}.${more}`;
  return [{ code: 'rules-indentation', line: first.line, cause, remedy: 'YAML allows only spaces: use two a level.' }];
}

/** What comes along when rules are copied from a chat or a web page. */
export function pasteFaults(lines: readonly string[]): LineFault[] {
  return lines.flatMap((source, index) => {
    const fault = (cause: string, remedy: string): LineFault => ({
      code: 'rules-syntax',
      line: index + 1,
      cause,
      remedy,
    });
    if (source.startsWith('```')) return fault('This line is a Markdown code fence.', 'Remove it.');
    if (!/^[ \t]*(-|[^\s#]+:)\u00a0/.test(source)) return [];
    return fault('A no-break space stands before the value.', 'Type an ordinary space in its place.');
  });
}

/** `!aws_iam_*` looks like a negated glob, and YAML would drop it as a tag. */
export function tagFaults(warnings: readonly YAMLError[], lineAt: (offset: number) => number): LineFault[] {
  return warnings
    .filter(({ code }) => code === 'TAG_RESOLVE_FAILED')
    .map(({ pos }) => ({
      code: 'rules-syntax',
      line: lineAt(pos[0]),
      cause: 'YAML reads a word that starts with ! as a tag, and the rules use none.',
      remedy: 'Globs cannot be negated: list the exception under another component, where an exact address wins.',
    }));
}

export function syntaxFault(error: YAMLError, line: number, source: string): LineFault {
  const glob = /(?:^\s*|[-:]\s+|[[,]\s*)(\*[^\s,\]:]*)/.exec(source.replace(/"[^"]*"|'[^']*'|\s#.*/g, '""'))?.[1];
  if (glob !== undefined) return unquotedGlob(line, glob);
  const fault = (cause: string, remedy: string): LineFault => ({ code: 'rules-syntax', line, cause, remedy });
  if (error.code === 'MULTIPLE_DOCS') return fault('A second YAML document starts here.', 'Remove the --- line.');
  if (/^\s*by:\s*tag:\s/.test(source)) return fault('There is a space after tag:.', 'Write it as by: tag:KEY.');
  // Some messages end by quoting the text, which could be a credential.
  const message = error.message.replace(/: .*$|(?<=escape sequence) .*$/s, '');
  return fault(
    `This is not valid YAML: ${message}.`,
    'Check this line and the one above: entries of one level start in the same column, a key ends in ": ", and quotes and brackets close.',
  );
}

export function unquotedGlob(line: number, glob: string): LineFault {
  const cause = `YAML reads ${glob} as an alias, because it starts with *.`;
  return { code: 'rules-unquoted-glob', line, cause, remedy: `Put the glob in quotes: ${shown(glob)}.` };
}

export function duplicateKey(line: number, key: string, firstLine: number): LineFault {
  const cause = `${shown(key)} is already set on line ${firstLine}.`;
  return { code: 'rules-duplicate-key', line, cause, remedy: 'Join the two entries, or remove one.' };
}

export function badKey(line: number): LineFault {
  return { code: 'rules-syntax', line, cause: 'This cannot be a key.', remedy: 'Write a name, a colon and a value.' };
}
