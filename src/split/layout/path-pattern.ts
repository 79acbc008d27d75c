import { posix } from 'node:path';
import { unique } from '../../base/collections.js';
import type { Module, SourceTree } from '../../terraform/config/model.js';
import type { Expression } from '../../terraform/hcl/ast.js';
import { literalValue, type Resolver, staticKey } from '../../terraform/hcl/literal.js';
import { unwrap } from '../../terraform/hcl/query.js';

/** In a pattern: any text within one path segment. No real path holds these characters. */
export const ANY = '\0';
/** In a pattern: any number of whole segments. */
const ANY_DEPTH = '\x01';

const MAX_ALTERNATIVES = 8;
/** Deeper than any real tree, and it ends a loop of symbolic links. */
const MAX_DEPTH = 24;

export interface PathScope {
  readonly module: Module;
  /** One for each environment. */
  readonly resolvers: readonly Resolver[];
  /** What `path.module` stands for. */
  readonly directory: string;
}

/** `module`, `root` or `cwd`, for an expression that is just `path.module` or its like. */
export function pathKeyword(expression: Expression): string | undefined {
  const isPath =
    expression.kind === 'traversal' && expression.base.kind === 'variable' && expression.base.name === 'path';
  return isPath ? String(staticKey(expression.steps[0])) : undefined;
}

function joined(parts: readonly (readonly string[])[], separator: string = ''): string[] {
  if (parts.every((texts) => texts.length === 1)) return [parts.map((texts) => texts[0]).join(separator)];
  const [first = [''], ...rest] = parts;
  const extend = (heads: readonly string[], tails: readonly string[]): string[] =>
    heads.flatMap((head) => tails.map((tail) => head + separator + tail)).slice(0, MAX_ALTERNATIVES);
  return [...rest.reduce(extend, first)];
}

/** The texts that an expression may give, with `ANY` for what is unknown and paths relative to the root. */
export function patternsOf(written: Expression, scope: PathScope, depth: number = 0): string[] {
  const expression = unwrap(written);
  if (expression.kind === 'literal' && typeof expression.value === 'string') return [expression.value];
  if (scope.resolvers.length > 1)
    return unique(scope.resolvers.flatMap((resolve) => patternsOf(expression, { ...scope, resolvers: [resolve] })));
  const of = (inner: Expression): string[] => (depth > 20 ? [ANY] : patternsOf(inner, scope, depth + 1));
  const keyword = pathKeyword(expression);
  if (keyword) return [keyword === 'module' ? scope.directory : '.'];
  if (expression.kind === 'template') return joined(expression.parts.map(of));
  const value = literalValue(expression, scope.resolvers[0]);
  if (value !== undefined) return [typeof value === 'object' ? ANY : String(value)];
  if (expression.kind === 'conditional') return [...of(expression.whenTrue), ...of(expression.whenFalse)];
  if (expression.kind === 'traversal') {
    const { base, steps } = expression;
    const isLocal = base.kind === 'variable' && base.name === 'local' && steps.length === 1;
    const local = isLocal ? scope.module.locals.get(`local.${staticKey(steps[0])}`)?.parts.at(-1) : undefined;
    return local ? of(local.attribute.value) : [ANY];
  }
  const [first, ...rest] = expression.kind === 'call' ? expression.args : [];
  if (expression.kind !== 'call' || !first) return [ANY];
  if (expression.name === 'abspath' || expression.name === 'pathexpand') return of(first);
  const spec = literalValue(first);
  if (typeof spec !== 'string') return [ANY];
  if (expression.name === 'join' && rest[0]?.kind === 'tuple') return joined(rest[0].items.map(of), spec);
  if (expression.name !== 'format') return [ANY];
  return joined(
    spec.split(/(%[^a-z]*[a-z])/).map((piece, at) => {
      const argument = piece === '%s' ? rest[(at - 1) / 2] : undefined;
      return at % 2 === 0 ? [piece] : argument ? of(argument) : [ANY];
    }),
  );
}

/** The pattern of a `fileset` glob. It may match more than the glob does, which only copies more. */
export function fromGlob(glob: string): string {
  return glob
    .replace(
      /(^|\/)\*\*([^/]*)/g,
      (_, slash: string, rest: string) => `${slash}${ANY_DEPTH}${rest && `/${ANY}${rest}`}`,
    )
    .replace(/\{[^}]*\/[^}]*\}.*/, ANY_DEPTH)
    .replace(/\*|\?|\[[^\]]*\]|\{[^}]*\}/g, ANY);
}

export function showPattern(pattern: string): string {
  return pattern.replaceAll(ANY_DEPTH, '**').replaceAll(ANY, '*');
}

function matcherFor(segment: string): RegExp {
  const pieces = segment.split(ANY).map((piece) => piece.replace(/[^\w]/g, '\\$&'));
  return new RegExp(`^${pieces.join('.*')}$`, 's');
}

/** The files that a normalised pattern names. A directory stands for all that is in it. */
export function filesMatching(tree: SourceTree, pattern: string, skips: (path: string) => boolean): string[] {
  const found = new Set<string>();
  const visit = (path: string, segments: readonly string[], depth: number): void => {
    const kind = depth > MAX_DEPTH || skips(path) ? undefined : tree.kind(path);
    const [segment, ...rest] = segments;
    if (kind === 'file' && segments.every((left) => left === ANY_DEPTH)) found.add(path);
    if (kind !== 'directory') return;
    const enter = (name: string, left: readonly string[]): void => visit(posix.join(path, name), left, depth + 1);
    if (segment === undefined || segment === ANY_DEPTH) {
      if (rest.length > 0) visit(path, rest, depth);
      for (const name of tree.list(path)) enter(name, segments);
    } else if (!segment.includes(ANY)) enter(segment, rest);
    else {
      const matcher = matcherFor(segment);
      for (const name of tree.list(path)) if (matcher.test(name)) enter(name, rest);
    }
  };
  visit(
    '.',
    pattern.split('/').filter((segment) => segment !== ''),
    0,
  );
  return [...found];
}
