import { collecting, type Diagnostic } from '../../base/diagnostic.js';
import { hclString } from '../../base/quote.js';
import { didYouMean } from '../../base/suggest.js';
import { nameOf } from '../address/subject.js';
import type { HclFile } from '../hcl/ast.js';
import { formatHcl } from '../hcl/format.js';
import { parseHcl, parseStandalone } from '../hcl/parse.js';
import { unquote } from '../hcl/query.js';
import { isValueFile, readHcl } from './files.js';
import { argumentOf } from './merge.js';
import type { Declaration, SourceTree, ValueFile } from './model.js';

/** A `--var NAME=VALUE`, or a `--var-file` with its path relative to the root. Later ones win. */
export type Assignment = { readonly pair: string } | { readonly file: string };

/** The name under which `--var` values are treated as a file. */
export const COMMAND_LINE_VALUES = 'command-line.tfvars';

const PRIMITIVE_TYPES: ReadonlySet<string> = new Set(['string', 'number', 'bool']);

/** The files of values that the engine loads by itself, in its order. */
export function autoLoaded(names: readonly string[]): string[] {
  const defaults = ['terraform.tfvars', 'terraform.tfvars.json'].filter((name) => names.includes(name));
  return [...defaults, ...names.filter((name) => /\.auto\.tfvars(\.json)?$/.test(name))];
}

/** The engine takes the text as a string, unless the variable declares a type that is not primitive. */
function valueCode(variable: Declaration, name: string, text: string): string {
  const written = argumentOf(variable, 'type')?.attribute.value;
  const type = written && unquote(written);
  if (!type || (type.kind === 'variable' && PRIMITIVE_TYPES.has(type.name))) return hclString(text);
  const { start, end } = parseStandalone(`--var ${name}`, `${text}\n`);
  return text.slice(start, end);
}

function readPair(
  pair: string,
  variables: ReadonlyMap<string, Declaration>,
  problems: Diagnostic[],
): [string, string] | undefined {
  const equals = pair.indexOf('=');
  if (equals < 1) {
    problems.push({
      code: 'bad-var',
      where: '--var',
      cause: 'A value has no name.',
      remedy: 'Write it as --var NAME=VALUE.',
    });
    return undefined;
  }
  const name = pair.slice(0, equals);
  const variable = variables.get(`var.${name}`);
  if (variable) return collecting(problems, () => [name, valueCode(variable, name, pair.slice(equals + 1))]);
  const hint = didYouMean(name, Array.from(variables.keys(), nameOf));
  problems.push({
    code: 'undeclared-var',
    where: `--var ${name}`,
    cause: 'The root declares no such variable.',
    remedy: `${hint}Correct the name, or leave the flag out.`,
  });
  return undefined;
}

function readValues(tree: SourceTree, path: string, problems: Diagnostic[]): HclFile | undefined {
  if (tree.kind(path) !== 'file') {
    problems.push({
      code: 'no-var-file',
      where: `--var-file ${path}`,
      cause: 'There is no such file.',
      remedy: 'Give a path from the root, or from the current directory.',
    });
    return undefined;
  }
  const file = collecting(problems, () => readHcl(tree, path));
  const [block] = file?.body.blocks ?? [];
  if (!block) return file;
  problems.push({
    code: 'block-in-values',
    where: path,
    cause: `A file of values cannot hold a "${block.type}" block.`,
    remedy: 'Write each value as NAME = VALUE.',
  });
  return undefined;
}

/** Every source of root variable values, lowest precedence first. */
export function loadValueFiles(
  tree: SourceTree,
  variables: ReadonlyMap<string, Declaration>,
  assignments: readonly Assignment[],
  problems: Diagnostic[],
): ValueFile[] {
  const names = tree.list('.').filter((name) => isValueFile(name) && tree.kind(name) === 'file');
  const automatic = autoLoaded(names);
  const given = new Set(assignments.flatMap((assignment) => ('file' in assignment ? [assignment.file] : [])));
  const files: ValueFile[] = [];
  const add = (file: HclFile | undefined, role: ValueFile['role']): void => {
    if (file) files.push({ file, role });
  };
  // The engine never opens these, so a broken one must not stop the split.
  for (const name of names)
    if (!automatic.includes(name) && !given.has(name)) add(readValues(tree, name, []), 'unused');
  for (const name of automatic) add(readValues(tree, name, problems), 'auto');

  const pairs = new Map<string, string>();
  for (const assignment of assignments) {
    if ('pair' in assignment) {
      const read = readPair(assignment.pair, variables, problems);
      if (read) pairs.set(...read);
    } else {
      const file = readValues(tree, assignment.file, problems);
      for (const { name } of file?.body.attributes ?? []) pairs.delete(name);
      add(file, 'given');
    }
  }
  const text = Array.from(pairs, ([name, code]) => `${name} = ${code}\n`).join('');
  if (text !== '') add(parseHcl(COMMAND_LINE_VALUES, formatHcl(text)), 'given');
  return files;
}
