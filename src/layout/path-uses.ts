import type { Module } from '../config/model.js';
import type { Block, Expression, HclFile } from '../hcl/ast.js';
import { childrenOf, unwrap } from '../hcl/query.js';
import { fromGlob, type PathScope, pathKeyword, patternsOf } from './path-pattern.js';

/** An expression that is, or may hold, a path. */
export interface PathUse {
  readonly file: HclFile;
  readonly expression: Expression;
  readonly patterns: readonly string[];
  /**
   * `read`: only the file's content matters, so the path may be changed. `absolute`: the argument of
   * `abspath`. `text`: any other string, which may reach the state and so must stay as it is.
   */
  readonly role: 'read' | 'absolute' | 'text';
  /** The argument that holds it. */
  readonly argument: string;
  /** The argument is not stored with any managed resource. */
  readonly transient: boolean;
}

export interface PathScan {
  readonly uses: PathUse[];
  /** Uses of `path.module`, `path.root` and `path.cwd` whose value may reach the state. */
  readonly stored: { readonly keyword: string; readonly file: HclFile; readonly expression: Expression }[];
}

export interface Site {
  readonly scope: PathScope;
  readonly file: HclFile;
  readonly argument: string;
  readonly transient: boolean;
}

const READS_FILE = /^(file(base64|exists|set|md5|sha\d+|base64sha\d+)?|templatefile)$/;
const NO_PATHS: ReadonlySet<string> = new Set(['description', 'error_message', 'depends_on', 'provider', 'providers']);

export function emptyScan(): PathScan {
  return { uses: [], stored: [] };
}

/** Such as `aws_vpc.main.id`, as most arguments are: it holds no text to look at. */
function isPlainReference(expression: Expression): boolean {
  if (expression.kind !== 'traversal' || expression.base.kind !== 'variable') return false;
  return expression.base.name !== 'path' && expression.steps.every(({ kind }) => kind !== 'index');
}

/** `consumed` is set inside an expression that has already been recorded as a path. */
export function scanExpression(scan: PathScan, written: Expression, site: Site, consumed: boolean = false): void {
  const expression = unwrap(written);
  if (isPlainReference(expression)) return;
  const { scope, file, argument, transient } = site;
  const record = (
    path: Expression,
    role: PathUse['role'],
    patterns: readonly string[] = patternsOf(path, scope),
  ): void => {
    scan.uses.push({ file, expression: unwrap(path), patterns, role, argument, transient });
  };
  const keyword = pathKeyword(expression);
  if (keyword) {
    if (!consumed && !transient) scan.stored.push({ keyword, file, expression });
    return;
  }
  const [first, ...rest] = expression.kind === 'call' ? expression.args : [];
  if (
    expression.kind === 'call' &&
    first &&
    (READS_FILE.test(expression.name) || (expression.name === 'abspath' && !consumed))
  ) {
    const globs = expression.name === 'fileset' && rest[0] ? patternsOf(rest[0], scope).map(fromGlob) : undefined;
    const patterns = patternsOf(first, scope).flatMap((path) => globs?.map((glob) => `${path}/${glob}`) ?? [path]);
    record(first, expression.name === 'abspath' ? 'absolute' : 'read', patterns);
    scanExpression(scan, first, site, true);
    for (const other of globs ? [] : rest) scanExpression(scan, other, site);
    return;
  }
  const buildsText =
    expression.kind === 'template' || (expression.kind === 'call' && /^(format|join)$/.test(expression.name));
  if (!consumed && (buildsText || (expression.kind === 'literal' && typeof expression.value === 'string')))
    record(expression, 'text');
  for (const part of childrenOf(expression)) {
    // A string deep inside a computed path, as in a map of file names, is a candidate of its own.
    const isPiece = buildsText || expression.kind === 'conditional' || part.kind !== 'literal';
    if (part.kind !== 'literal' || !buildsText) scanExpression(scan, part, site, consumed && isPiece);
  }
}

function isTransient({ type, labels }: Block): boolean {
  // An archive's path is handed on to the resource that uploads it.
  if (type === 'data') return labels[0] !== 'archive_file';
  return type === 'provider' || type === 'provisioner' || type === 'connection' || type === 'ephemeral';
}

export function scanBlock(
  scan: PathScan,
  scope: PathScope,
  file: HclFile,
  block: Block,
  inTransient: boolean = false,
): void {
  const transient = inTransient || isTransient(block);
  for (const { name, value } of block.body.attributes) {
    if (NO_PATHS.has(name) || (block.type === 'module' && name === 'source')) continue;
    scanExpression(scan, value, { scope, file, argument: name, transient });
  }
  for (const inner of block.body.blocks) scanBlock(scan, scope, file, inner, transient);
}

const scansByModule = new WeakMap<Module, PathScan>();

/** A child module's own code, without that of its children. */
export function scanModule(module: Module): PathScan {
  let scan = scansByModule.get(module);
  if (!scan) {
    scan = emptyScan();
    for (const file of module.files) {
      for (const block of file.body.blocks)
        if (block.type !== 'terraform') scanBlock(scan, { module, resolve: undefined }, file, block);
    }
    scansByModule.set(module, scan);
  }
  return scan;
}
