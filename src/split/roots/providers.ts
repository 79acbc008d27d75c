import { collecting } from '../../base/diagnostic.js';
import type { OutputFile } from '../../base/output-file.js';
import type { CodeSurvey } from '../../estate/graph/from-code.js';
import { subjectOf } from '../../terraform/address/subject.js';
import { LOCK_FILE, readHcl } from '../../terraform/config/files.js';
import type { Module, SourceTree } from '../../terraform/config/model.js';
import { normalSource } from '../../terraform/config/module.js';
import type { Block, FileBlock, HclFile, Span } from '../../terraform/hcl/ast.js';
import type { Edit } from '../../terraform/hcl/edit.js';
import { removeItems } from '../../terraform/hcl/remove.js';
import { needsOfCall, sourceOf } from '../../terraform/references/providers.js';
import type { Contents } from '../layout/contents.js';
import { textWithOnly } from './excerpt.js';

/** Whether a root needs a provider, given as `namespace/type`. */
export type NeedsProvider = (source: string) => boolean;

export function providersNeeded({ code, holdings }: CodeSurvey, { held, references }: Contents): NeedsProvider {
  const { root } = code;
  const sources = new Set<string>();
  const uses = references.filter(({ kind }) => kind === 'provider' || kind === 'function');
  for (const address of new Set(uses.map((use) => use.address))) sources.add(sourceOf(root, subjectOf(address).name));
  for (const address of held.keys()) {
    const needs = code.callsAt(address).map(needsOfCall);
    // A module that we could not read may need any of them.
    if (needs.some(({ complete }) => !complete)) return () => true;
    for (const source of needs.flatMap(({ required }) => [...required])) sources.add(source);
    for (const { stored } of holdings.get(address) ?? []) sources.add(stored.provider.source);
  }
  return (source) => sources.has(source) || sources.has(source.replace(/^[^/]*/, '-'));
}

/** Takes the providers that a root does not need out of a `terraform` block; `undefined` when nothing would be left. */
export function trimSettings(root: Module, { file, block }: FileBlock, needs: NeedsProvider): Edit[] | undefined {
  const isUnneeded = ({ name }: { name: string }): boolean => !needs(sourceOf(root, name));
  const isEmptied = (item: Span): boolean => {
    const { type, body, labels } = item as Block;
    if (type === 'provider_meta') return isUnneeded({ name: labels[0] ?? '' });
    return type === 'required_providers' && body.attributes.every(isUnneeded);
  };
  const { attributes, blocks } = block.body;
  if (attributes.length === 0 && blocks.length > 0 && blocks.every(isEmptied)) return undefined;
  const items = [...attributes, ...blocks].sort((a, b) => a.start - b.start);
  const lists = blocks.filter(({ type }) => type === 'required_providers');
  return [
    // In JSON a block does not span its own name, so an emptied one stays as `{}`.
    ...(file.syntax === 'native' ? removeItems(file, block.body, items, isEmptied) : []),
    ...lists.flatMap(({ body }) => removeItems(file, body, body.attributes, isUnneeded)),
  ];
}

/** `undefined` when there is none, or it cannot be read. */
export function readLockFile(tree: SourceTree): HclFile | undefined {
  return tree.kind(LOCK_FILE) === 'file' ? collecting([], () => readHcl(tree, LOCK_FILE)) : undefined;
}

/** The provider that a block of a lock file is for. */
export const lockedSource = ({ labels }: Block): string => normalSource(labels[0] ?? '');

/** The monolith's lock file with only this root's providers, so that `init -lockfile=readonly` passes. */
export function lockFile(tree: SourceTree, needs: NeedsProvider): OutputFile[] {
  if (tree.kind(LOCK_FILE) !== 'file') return [];
  const file = readLockFile(tree);
  if (!file) return [{ path: LOCK_FILE, copyOf: LOCK_FILE }];
  const blocks = file.body.blocks.filter((block) => needs(lockedSource(block)));
  return blocks.length > 0 ? [{ path: LOCK_FILE, text: textWithOnly(file, blocks), origin: LOCK_FILE }] : [];
}
