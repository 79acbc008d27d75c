import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, posix, relative } from 'node:path';
import { compareText } from '../../base/collections.js';
import { hclString } from '../../base/quote.js';
import { blocksIn, readCodeFiles } from '../../io/code-files.js';
import { ENGINE_OWNED, levelsClimbed, mirrorParents } from '../../io/engine/mirror.js';
import { linkTo } from '../../io/engine/scratch.js';
import { dataDirectory } from '../../io/engine/workspace.js';
import type { RootToPlan } from '../../split/methods/method.js';
import type { Engine } from '../../terraform/config/engine.js';
import { isCodeFile, LOCK_FILE } from '../../terraform/config/files.js';
import type { HclFile } from '../../terraform/hcl/ast.js';
import { literalOf } from '../../terraform/hcl/query.js';

const NEVER_COPIED = /^(\.git|\.terraform|\.terragrunt-cache|\.verify-.*)$/;

/** Child modules and value files may reach further up than the root's own code shows. */
const SPARE_LEVELS = 3;

/** Fills `copy`, which must be a sibling of the root so that its relative paths reach the same files. */
export function copyRoot(
  root: Pick<RootToPlan, 'directory' | 'leftOut' | 'secretFiles'>,
  copy: string,
  monolith: string | undefined,
): void {
  for (const name of readdirSync(root.directory)) {
    if (!root.leftOut.includes(name) && !ENGINE_OWNED.test(name))
      copyTree(join(root.directory, name), join(copy, name));
  }
  for (const path of root.secretFiles) {
    const [from, to] = [join(monolith ?? root.directory, path), join(copy, path)];
    if (existsSync(from) && !existsSync(to) && !relative(copy, to).startsWith('..'))
      cpSync(from, to, { dereference: true });
  }
}

/**
 * Copies the monolith under `scratch`, since nothing may be written in or beside it. Modules are copied,
 * because a link would change their `path.module`; other directories, which may be huge, are linked.
 */
export function copyMonolith(directory: string, code: readonly HclFile[], scratch: string): string {
  const sources = blocksIn(code, 'module').map(({ body }) => String(literalOf(body, 'source')));
  const holdsModules = new Set(
    sources.filter((source) => source.startsWith('./')).map((source) => posix.normalize(source).split('/')[0]),
  );
  const copy = mirrorParents(directory, scratch, levelsClimbed(code.map(({ text }) => text)) + SPARE_LEVELS);
  for (const entry of readdirSync(directory, { withFileTypes: true })) {
    if (ENGINE_OWNED.test(entry.name)) continue;
    const [from, to] = [join(directory, entry.name), join(copy, entry.name)];
    if (entry.isFile() || (entry.isDirectory() && holdsModules.has(entry.name))) copyTree(from, to);
    else if (entry.name === LOCK_FILE && existsSync(from)) cpSync(from, to, { dereference: true });
    else linkTo(from, to);
  }
  return copy;
}

/** A copy of one root, with the code files of `from` laid over it. */
export function layOver(
  from: string,
  { directory, obsolete }: NonNullable<RootToPlan['laidOver']>,
  { engine, scratch }: { readonly engine: Engine; readonly scratch: string },
): string {
  const copy = copyMonolith(directory, readCodeFiles(directory, engine.kind), mkdtempSync(join(scratch, 'retired-')));
  const replacing = readdirSync(from).filter(isCodeFile);
  // A file of the copy may be a link to the real one, which must not be written through.
  for (const name of [...obsolete, ...replacing]) rmSync(join(copy, name), { force: true });
  for (const name of replacing) cpSync(join(from, name), join(copy, name));
  return copy;
}

/** Spares `init` the download of modules that one of `initialised` has. It checks each source and version itself. */
export function reuseModules(code: readonly HclFile[], copy: string, initialised: readonly string[]): void {
  const from = initialised
    .map((root) => join(dataDirectory(root), 'modules'))
    .find((path) => existsSync(join(path, 'modules.json')));
  if (from === undefined) return;
  const calls = new Set(blocksIn(code, 'module').map(({ labels }) => labels[0]));
  const to = join(copy, '.terraform', 'modules');
  mkdirSync(to, { recursive: true });
  for (const name of readdirSync(from)) {
    if (name === 'modules.json' || calls.has(name.split('.')[0])) copyTree(join(from, name), join(to, name));
  }
}

/** Points the backend, and each generated read of another root, at local files. */
export function writeOverride(
  copy: string,
  stateDirectory: string,
  reads: readonly { name: string; file: string }[],
): void {
  const backend = `terraform {
  backend "local" {
    path          = ${hclString(join(stateDirectory, 'terraform.tfstate'))}
    workspace_dir = ${hclString(join(stateDirectory, 'terraform.tfstate.d'))}
  }
}
`;
  const remoteStates = reads.map(
    ({ name, file }) => `data "terraform_remote_state" ${hclString(name)} {
  backend   = "local"
  workspace = "default"
  config    = { path = ${hclString(file)} }
}
`,
  );
  // Overrides apply in the order of their names. One of the user's must not bring the real backend back.
  const last =
    readdirSync(copy)
      .filter((name) => name.includes('override.'))
      .sort(compareText)
      .at(-1) ?? '';
  writeFileSync(
    join(copy, `${last.replace(/^\..*/s, '')}~statesplit_override.tf`),
    [backend, ...remoteStates].join('\n'),
  );
}

function copyTree(from: string, to: string): void {
  // `init` may rewrite the lock file, which must not happen through a link.
  const dereference = basename(from) === LOCK_FILE;
  mkdirSync(dirname(to), { recursive: true });
  cpSync(from, to, {
    recursive: true,
    dereference,
    verbatimSymlinks: !dereference,
    filter: (path) => !NEVER_COPIED.test(basename(path)),
  });
}
