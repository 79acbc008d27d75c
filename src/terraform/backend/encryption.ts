import { collecting } from '../../base/diagnostic.js';
import { hclString } from '../../base/quote.js';
import type { Body, Expression, FileBlock, HclFile } from '../hcl/ast.js';
import { appendOrReplaceLines, blockLines, isOneLine } from '../hcl/block-edits.js';
import type { Edit, FileEdit } from '../hcl/edit.js';
import { literalValue } from '../hcl/literal.js';
import { parseHcl } from '../hcl/parse.js';
import { attributeOf, blocksOf, segmentsOf } from '../hcl/query.js';
import { isCredential } from './credentials.js';
import type { Encryption } from './model.js';

/** An argument at any depth, with the names that lead to it. Blocks, labels and JSON objects all count as names. */
interface Leaf {
  readonly path: readonly string[];
  readonly value: Expression;
}

function leavesOfValue(path: readonly string[], value: Expression): Leaf[] {
  if (value.kind === 'tuple') return value.items.flatMap((item) => leavesOfValue(path, item));
  if (value.kind !== 'object') return [{ path, value }];
  return value.entries.flatMap((entry) => leavesOfValue([...path, String(literalValue(entry.key))], entry.value));
}

function leavesOf(body: Body, path: readonly string[] = []): Leaf[] {
  return [
    ...body.attributes.flatMap(({ name, value }) => leavesOfValue([...path, name], value)),
    ...body.blocks.flatMap((block) => leavesOf(block.body, [...path, block.type, ...block.labels])),
  ];
}

export function readEncryption(settings: readonly FileBlock[], variable: string | undefined): Encryption {
  const blocks = settings.flatMap(({ file, block }) =>
    blocksOf(block.body, 'encryption').map((inner): FileBlock => ({ file, block: inner })),
  );
  const text = variable?.trim() ?? '';
  // A syntax error here is the engine's to report: ours could quote the passphrase.
  const parse = (): HclFile => parseHcl(text.startsWith('{') ? 'TF_ENCRYPTION.json' : 'TF_ENCRYPTION', `${text}\n`);
  return { blocks, environment: text === '' ? undefined : collecting([], parse) };
}

/** The method that writes the state, such as `method.aes_gcm.main`. */
export function stateMethod({ blocks, environment }: Encryption): string | undefined {
  const bodies = [...blocks.map(({ block }) => block.body), ...(environment ? [environment.body] : [])];
  const method = bodies.flatMap((body) => leavesOf(body)).findLast(({ path }) => path.join('.') === 'state.method');
  if (!method) return undefined;
  const written = method.value;
  const text = written.kind === 'literal' ? String(written.value).replace(/^\$\{(.*)\}$/, '$1') : undefined;
  const segments = segmentsOf(written.kind === 'literal' ? { ...written, value: text ?? '' } : written);
  return segments.flatMap(({ name, key }) => (key === undefined ? [name] : [name, key])).join('.');
}

export interface WrittenSecret extends FileEdit {
  readonly variable: string;
  readonly value: string;
}

/** Passphrases and keys written out in the code, each with the edit that reads it from a variable instead. */
export function writtenSecrets({ blocks }: Encryption): WrittenSecret[] {
  return blocks.flatMap(({ file, block }) =>
    leavesOf(block.body).flatMap(({ path, value: expression }) => {
      const [value, name = ''] = [literalValue(expression), path.at(-1)];
      if (path[0] !== 'key_provider' || typeof value !== 'string' || !isCredential('', name, value)) return [];
      const variable = `encryption_${path.slice(1).join('_')}`.replace(/[^\w-]/g, '_');
      const text = file.syntax === 'json' ? `"\${var.${variable}}"` : `var.${variable}`;
      return [{ file, edit: { start: expression.start, end: expression.end, text }, variable, value }];
    }),
  );
}

function readerLines(names: readonly string[], method: string): string[] {
  return names.flatMap((name) => blockLines(`remote_state_data_source ${hclString(name)}`, [`method = ${method}`]));
}

/** Each read is named, since a `default` would break the reading of states that are not encrypted. */
export function remoteReadLines(names: readonly string[], method: string): string[] {
  return blockLines('remote_state_data_sources', readerLines(names, method));
}

function addToJson({ block }: FileBlock, names: readonly string[], method: string): Edit {
  const readers = Object.fromEntries(names.map((name) => [name, { method }]));
  const existing = attributeOf(block.body, 'remote_state_data_sources')?.value;
  const [target, member, others] =
    existing?.kind === 'object'
      ? [existing, { remote_state_data_source: readers }, existing.entries]
      : [block.body, { remote_state_data_sources: { remote_state_data_source: readers } }, block.body.attributes];
  const text = `${JSON.stringify(member).slice(1, -1)}${others.length > 0 ? ',' : ''}`;
  return { start: target.start + 1, end: target.start + 1, text };
}

/** Lets the `terraform_remote_state` blocks called `names` decrypt what `method` wrote. */
export function addRemoteReads(target: FileBlock, names: readonly string[], method: string): FileEdit {
  const { file, block } = target;
  if (file.syntax === 'json') return { file, edit: addToJson(target, names, method) };
  const [existing] = blocksOf(block.body, 'remote_state_data_sources');
  if (existing) return { file, edit: appendOrReplaceLines(file, existing, readerLines(names, method)) };
  const gap = isOneLine(file, block) ? [] : [''];
  return { file, edit: appendOrReplaceLines(file, block, [...gap, ...remoteReadLines(names, method)]) };
}
