import { getOrCreate } from '../../base/collections.js';
import type { Module } from '../../terraform/config/model.js';
import type { Block, Call, Expression, HclFile } from '../../terraform/hcl/ast.js';
import { childrenOf, literalOf, unwrap } from '../../terraform/hcl/query.js';
import { ANY, fromGlob, type PathScope, pathKeyword, patternsOf } from './path-pattern.js';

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
  /** The argument that holds it, with the keys that lead to it: `config.path`. */
  readonly argument: string;
  /** Every file that it matches is listed or packed, so even a `.tf` file among them counts. */
  readonly exhaustive: boolean;
  /** The call of `fileset` whose directory this is. */
  readonly listing?: Expression | undefined;
  /** The argument is not stored with any managed resource. */
  readonly transient: boolean;
  /** The root's local or variable whose value it is part of. */
  readonly holder: string | undefined;
}

export interface PathScan {
  readonly uses: PathUse[];
  /** Uses of `path.module`, `path.root` and `path.cwd` whose value may reach the state. */
  readonly stored: { readonly keyword: string; readonly file: HclFile; readonly expression: Expression }[];
}

/** Where a value is written. */
export interface ValueContext {
  readonly scope: PathScope;
  readonly file: HclFile;
  readonly argument: string;
  readonly transient: boolean;
  readonly holder?: string | undefined;
  /** The block that holds it, if any. */
  readonly block?: Block | undefined;
}

const READS_FILE = /^(file(base64|exists|set|md5|sha\d+|base64sha\d+)?|templatefile)$/;
const NO_PATHS: ReadonlySet<string> = new Set(['description', 'error_message', 'depends_on', 'provider', 'providers']);

export const NAMES_DIRECTORY: RegExp = /(?<!re)(dir|source)|path|chart|context|folder|repository/;
const PACKS_DIRECTORY = /(?<!re)source|context/;

export function emptyScan(): PathScan {
  return { uses: [], stored: [] };
}

/** Such as `aws_vpc.main.id`, as most arguments are: it holds no text to look at. */
function isPlainReference(expression: Expression): boolean {
  if (expression.kind !== 'traversal' || expression.base.kind !== 'variable') return false;
  return expression.base.name !== 'path' && expression.steps.every(({ kind }) => kind !== 'index');
}

function record(
  scan: PathScan,
  { scope, file, argument, transient, holder }: ValueContext,
  path: Expression,
  role: PathUse['role'],
  listing?: Call,
): void {
  const glob = listing?.args[1];
  const globs = glob && patternsOf(glob, scope).map(fromGlob);
  const patterns = patternsOf(path, scope).flatMap((one) => globs?.map((tail) => `${one}/${tail}`) ?? [one]);
  const exhaustive = glob !== undefined || PACKS_DIRECTORY.test(argument);
  scan.uses.push({ file, expression: unwrap(path), patterns, role, argument, exhaustive, listing, transient, holder });
}

/** `consumed` is set inside an expression that has already been recorded as a path. */
function scanExpression(scan: PathScan, written: Expression, context: ValueContext, consumed: boolean = false): void {
  const expression = unwrap(written);
  if (isPlainReference(expression)) return;
  const { file, transient } = context;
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
    const listing = expression.name === 'fileset' ? expression : undefined;
    record(scan, context, first, expression.name === 'abspath' ? 'absolute' : 'read', listing);
    scanExpression(scan, first, context, true);
    for (const other of listing ? [] : rest) scanExpression(scan, other, context);
    return;
  }
  const buildsText =
    expression.kind === 'template' || (expression.kind === 'call' && /^(format|join)$/.test(expression.name));
  if (!consumed && (buildsText || (expression.kind === 'literal' && typeof expression.value === 'string')))
    record(scan, context, expression, 'text');
  for (const part of childrenOf(expression)) {
    // A string deep inside a computed path, as in a map of file names, is a candidate of its own.
    const isPiece = buildsText || expression.kind === 'conditional' || part.kind !== 'literal';
    if (part.kind !== 'literal' || !buildsText) scanExpression(scan, part, context, consumed && isPiece);
  }
}

function isNamedValue(expression: Expression): boolean {
  if (expression.kind !== 'traversal' || expression.base.kind !== 'variable') return false;
  return (expression.base.name === 'var' || expression.base.name === 'local') && isPlainReference(expression);
}

/** The arguments of data sources that are known to name what is read from the disk. */
function isRead({ block, argument }: ValueContext): boolean {
  if (block?.type !== 'data') return false;
  const [type] = block.labels;
  if (type === 'archive_file') return argument === 'source_dir' || argument === 'source_file';
  const isLocalState = type === 'terraform_remote_state' && literalOf(block.body, 'backend') === 'local';
  return isLocalState && (argument === 'config.path' || argument === 'config.workspace_dir');
}

/** The whole value of an argument, a local or a variable. */
export function scanValue(scan: PathScan, written: Expression, context: ValueContext): void {
  const value = unwrap(written);
  if (value.kind === 'tuple') for (const item of value.items) scanValue(scan, item, context);
  else if (value.kind === 'object') {
    for (const { key, value: inner } of value.entries) {
      scanExpression(scan, key, context);
      scanValue(
        scan,
        inner,
        key.kind === 'literal' ? { ...context, argument: `${context.argument}.${key.value}` } : context,
      );
    }
  } else if (isRead(context)) {
    record(scan, context, value, 'read');
    scanExpression(scan, value, context, true);
  } else if (!isNamedValue(value)) scanExpression(scan, value, context);
  // Its text is scanned where it is written, but only here does it show that it is a directory, or only read.
  else if (context.transient || NAMES_DIRECTORY.test(context.argument)) record(scan, context, value, 'text');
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
    scanValue(scan, value, { scope, file, argument: name, transient, block });
  }
  for (const inner of block.body.blocks) scanBlock(scan, scope, file, inner, transient);
}

const scansByModule = new WeakMap<Module, Map<boolean, PathScan>>();

/**
 * A child module's own code, without that of its children. In a module that is shared and not copied, a path from
 * `path.module` goes on working, so it is left unknown.
 */
export function scanModule(module: Module, copied: boolean): PathScan {
  const scans = getOrCreate(scansByModule, module, () => new Map<boolean, PathScan>());
  return getOrCreate(scans, copied, () => {
    const scan = emptyScan();
    const scope = { module, resolvers: [], directory: copied ? module.directory : ANY };
    for (const file of module.files) {
      for (const block of file.body.blocks) if (block.type !== 'terraform') scanBlock(scan, scope, file, block);
    }
    return scan;
  });
}
