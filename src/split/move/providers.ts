// The providers that the moving blocks need: their sources, versions and configurations.

import { hclString, listed } from '../../base/quote.js';
import { factsOf, pooled } from '../../estate/graph/holdings.js';
import { subjectOf } from '../../terraform/address/subject.js';
import { LOCK_FILE } from '../../terraform/config/files.js';
import type { Module } from '../../terraform/config/model.js';
import type { Block, FileBlock } from '../../terraform/hcl/ast.js';
import { blockLines } from '../../terraform/hcl/block-edits.js';
import { formatHcl } from '../../terraform/hcl/format.js';
import { blocksOf, literalOf } from '../../terraform/hcl/query.js';
import { Code } from '../../terraform/references/code.js';
import { needsOfCall, sourceOf } from '../../terraform/references/providers.js';
import type { Contents } from '../layout/contents.js';
import { textWithOnly } from '../roots/excerpt.js';
import { appendedTo } from '../roots/generated-files.js';
import { lockedSource, type NeedsProvider, readLockFile, trimSettings } from '../roots/providers.js';
import type { Draft } from './draft.js';
import type { Drafts } from './drafts.js';
import { EMPTY_BLOCK, fingerprintOfBlock } from './fingerprint.js';
import { clash } from './names.js';
import { inNativeSyntax } from './values.js';

function listsOf({ settings }: Module): FileBlock[] {
  return settings.flatMap(({ file, block }) =>
    blocksOf(block.body, 'required_providers').map((list) => ({ file, block: list })),
  );
}

function addRequirements({ source, problems }: Drafts, destination: Draft, needs: NeedsProvider): void {
  const { root } = source.live.config;
  const [list] = listsOf(destination.root);
  const lines = new Map<string, string>();
  for (const { file, block } of listsOf(root)) {
    for (const { name, value } of block.body.attributes) {
      const [wanted, present] = [sourceOf(root, name), destination.root.providerSources.get(name)];
      if (!needs(wanted) || present === wanted) continue;
      if (present) {
        const cause = `It means ${wanted} in ${source.path}, and ${present} in ${destination.path}.`;
        const remedy = 'Give the provider another local name in one of the two roots first.';
        problems.push({ code: 'move-provider-differs', where: `provider.${name}`, cause, remedy });
      }
      lines.set(name, inNativeSyntax(file, value));
      if (list) destination.editor.addArgument(list, { name, native: lines.get(name) ?? '', json: { source: wanted } });
    }
  }
  if (list || lines.size === 0) return;
  const block = blockLines(
    'required_providers',
    Array.from(lines, ([name, code]) => `${name} = ${code}`),
  );
  const [settings] = destination.root.settings.filter(
    ({ file }) => file.syntax === 'native' && !/override/.test(file.path),
  );
  if (settings) destination.editor.addNested(settings, block.join('\n  '));
  else destination.append('versions.tf', formatHcl(`${blockLines('terraform', block).join('\n')}\n`));
}

function addLocks({ source, problems, notices }: Drafts, destination: Draft, needs: NeedsProvider): void {
  const [ours, theirs] = [readLockFile(source.live.config.tree), readLockFile(destination.tree)];
  const missing: Block[] = [];
  for (const block of ours?.body.blocks.filter((one) => needs(lockedSource(one))) ?? []) {
    const other = theirs?.body.blocks.find((one) => lockedSource(one) === lockedSource(block));
    if (!other) missing.push(block);
    const [here = '', there = ''] = [block, other ?? block].map(({ body }) => String(literalOf(body, 'version')));
    const order = here.localeCompare(there, 'en', { numeric: true });
    const where = destination.where(LOCK_FILE);
    const cause = `${source.path} locks ${lockedSource(block)} at ${here}, and ${destination.path} at ${there}.`;
    if (order > 0) {
      const remedy = `An older provider may not read what a newer one stored. Upgrade it in ${destination.path} and apply that first.`;
      problems.push({ code: 'move-provider-older', where, cause, remedy });
    } else if (order < 0) {
      const remedy = `If verify shows changes, upgrade it in ${source.path} and apply that first.`;
      notices.push({ kind: 'backend', level: 'info', where, message: cause, remedy });
    }
  }
  if (!ours || missing.length === 0) return;
  const added = textWithOnly(ours, missing);
  destination.write(LOCK_FILE, appendedTo(destination.textAt(LOCK_FILE) ?? '', added));
}

/** The providers that a root uses with no block, and so with what the environment says. */
function usedUnconfigured(code: Code, addresses: Iterable<string>): Set<string> {
  const used = [...addresses].flatMap((address) => {
    const call = code.root.calls.get(address);
    const inherited = Array.from(
      call ? needsOfCall(call).inherited : [],
      (source) => `provider.${source.split('/').at(-1)}`,
    );
    return [...inherited, ...code.referencesOf(address).flatMap((use) => (use.kind === 'provider' ? use.address : []))];
  });
  return new Set(used.filter((address) => !code.root.providers.has(address)));
}

/** A block in only one of the roots would configure the other root's resources as well. */
function compareDefaults(drafts: Drafts, code: Code, { held }: Contents, destination: Draft): void {
  const { source, problems, request } = drafts;
  const { root, config, live } = destination;
  const theirs = new Code(config, factsOf(pooled(live.environments.map(({ holdings }) => holdings))));
  const configures = (module: Module, address: string): boolean => {
    const block = module.providers.get(address);
    return block !== undefined && fingerprintOfBlock(block) !== EMPTY_BLOCK;
  };
  const refuse = (address: string, has: Draft, lacks: Draft): void => {
    const cause = `${has.path} configures it, and ${lacks.path} uses it with no block.`;
    problems.push(clash(drafts, destination, address, cause, ', or give both the same block first'));
  };
  for (const address of usedUnconfigured(code, held.keys())) {
    const { name, alias } = subjectOf(request.renames.get(address) ?? address);
    if (alias) destination.append('providers.tf', `provider ${hclString(name)} {\n  alias = ${hclString(alias)}\n}\n`);
    else if (configures(root, address)) refuse(address, destination, source);
  }
  for (const address of usedUnconfigured(theirs, [
    ...root.resources.keys(),
    ...root.calls.keys(),
    ...root.readers.keys(),
  ])) {
    if (held.has(address) && configures(code.root, address) && !request.renames.has(address))
      refuse(address, source, destination);
  }
}

export function addProviders(
  drafts: Drafts,
  code: Code,
  contents: Contents,
  destination: Draft,
  needs: NeedsProvider,
): void {
  addRequirements(drafts, destination, needs);
  addLocks(drafts, destination, needs);
  compareDefaults(drafts, code, contents, destination);
}

/** Takes the providers that only the leaving blocks needed out of the source's requirements. */
export function dropProviders({ source, notices }: Drafts, retires: boolean, keeps: NeedsProvider): void {
  const { root } = source;
  for (const part of root.settings) {
    const edits = trimSettings(root, part, keeps);
    if (edits) source.editor.edit(part.file, ...edits);
    else source.remove(part.block);
  }
  // The state names these providers until the migration, whose `init` must find them locked.
  const spare = (readLockFile(source.tree)?.body.blocks ?? []).map(lockedSource).filter((provider) => !keeps(provider));
  if (spare.length === 0 || retires) return;
  const message = `After the migration, \`init\` will take ${listed(spare)} out of this file. Commit that.`;
  notices.push({ kind: 'backend', level: 'info', where: source.where(LOCK_FILE), message });
}
