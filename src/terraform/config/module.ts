import type { Diagnostic } from '../../base/diagnostic.js';
import { didYouMean } from '../../base/suggest.js';
import { isKind, subjectOf } from '../address/subject.js';
import type { Block, FileBlock, HclFile, Span } from '../hcl/ast.js';
import { literalValue } from '../hcl/literal.js';
import { whereIs } from '../hcl/position.js';
import { blocksOf, literalOf, valueUnder } from '../hcl/query.js';
import { isOverrideFile } from './files.js';
import type { Declaration, FileAttribute, Local, Module } from './model.js';

/** A module whose calls have not been followed yet. */
export type BareModule = Omit<Module, 'calls'> & { readonly calls: ReadonlyMap<string, Declaration> };

type Table = 'resources' | 'readers' | 'calls' | 'variables' | 'outputs' | 'providers';
type List = 'settings' | 'moved' | 'imports' | 'removed' | 'checks';

const NAMED: ReadonlyMap<string, { table: Table; prefix: string; labels: number }> = new Map([
  ['resource', { table: 'resources', prefix: '', labels: 2 }],
  ['data', { table: 'readers', prefix: 'data.', labels: 2 }],
  ['ephemeral', { table: 'readers', prefix: 'ephemeral.', labels: 2 }],
  ['action', { table: 'readers', prefix: 'action.', labels: 2 }],
  ['module', { table: 'calls', prefix: 'module.', labels: 1 }],
  ['variable', { table: 'variables', prefix: 'var.', labels: 1 }],
  ['output', { table: 'outputs', prefix: 'output.', labels: 1 }],
  ['provider', { table: 'providers', prefix: 'provider.', labels: 1 }],
]);

const LISTED: ReadonlyMap<string, List> = new Map([
  ['terraform', 'settings'],
  ['language', 'settings'],
  ['moved', 'moved'],
  ['import', 'imports'],
  ['removed', 'removed'],
  ['check', 'checks'],
]);

/** `registry.terraform.io/HashiCorp/aws` and `aws` both give `hashicorp/aws`. */
export function normalSource(source: string): string {
  const parts = source.toLowerCase().split('/');
  return parts.length === 1 ? `hashicorp/${parts[0]}` : parts.slice(-2).join('/');
}

function providerSourcesOf(settings: readonly FileBlock[]): Map<string, string> {
  const sources = new Map<string, string>();
  for (const { body } of settings.flatMap(({ block }) => blocksOf(block.body, 'required_providers'))) {
    for (const { name, value } of body.attributes) {
      const source = valueUnder(value, 'source');
      sources.set(name, normalSource(String((source && literalValue(source)) ?? name)));
    }
  }
  return sources;
}

function addressOfBlock(block: Block, prefix: string): string {
  const alias = block.type === 'provider' ? literalOf(block.body, 'alias') : undefined;
  return `${prefix}${block.labels.join('.')}${alias === undefined ? '' : `.${alias}`}`;
}

/** Sorts the blocks of a directory's files by kind, and joins each override to the block it amends. */
export function indexModule(directory: string, files: readonly HclFile[], problems: Diagnostic[]): BareModule {
  const tables: Record<Table, Map<string, Declaration>> = {
    resources: new Map(),
    readers: new Map(),
    calls: new Map(),
    variables: new Map(),
    outputs: new Map(),
    providers: new Map(),
  };
  const lists: Record<List, FileBlock[]> = { settings: [], moved: [], imports: [], removed: [], checks: [] };
  const locals = new Map<string, Local>();
  const report = (code: string, file: HclFile, span: Span, cause: string, remedy: string): void => {
    problems.push({ code, where: whereIs(file, span), cause, remedy });
  };

  function declare<Part extends FileBlock | FileAttribute>(
    table: Map<string, { readonly address: string; readonly parts: readonly [Part, ...Part[]] }>,
    address: string,
    part: Part,
  ): void {
    const spanOf = (of: FileBlock | FileAttribute): Span => ('block' in of ? of.block : of.attribute);
    const base = table.get(address);
    const overrides = isOverrideFile(part.file.path);
    if (base && overrides) table.set(address, { address, parts: [...base.parts, part] });
    else if (base) {
      const first = whereIs(base.parts[0].file, spanOf(base.parts[0]));
      report(
        'duplicate-block',
        part.file,
        spanOf(part),
        `${address} is already declared at ${first}.`,
        'Remove or rename one of the two.',
      );
    } else if (overrides && !(isKind(address, 'provider') && !subjectOf(address).alias)) {
      report(
        'override-without-base',
        part.file,
        spanOf(part),
        `This overrides ${address}, which no other file declares.`,
        'Move the block to an ordinary file, or remove it.',
      );
    } else table.set(address, { address, parts: [part] });
  }

  for (const file of files) {
    for (const stray of file.body.attributes) {
      report(
        'stray-argument',
        file,
        stray,
        `"${stray.name}" is set outside any block.`,
        'Values of variables belong in a .tfvars file.',
      );
    }
    for (const block of file.body.blocks) {
      const named = NAMED.get(block.type);
      const list = LISTED.get(block.type);
      if (list) lists[list].push({ file, block });
      else if (block.type === 'locals') {
        for (const attribute of block.body.attributes) declare(locals, `local.${attribute.name}`, { file, attribute });
      } else if (!named) {
        const hint = didYouMean(block.type, [...NAMED.keys(), ...LISTED.keys(), 'locals']);
        report(
          'unknown-block',
          file,
          block,
          `statesplit does not know the block type "${block.type}", so cannot tell where it belongs.`,
          `${hint}If the engine accepts it, take it out for the split and add it to the right root afterwards.`,
        );
      } else if (block.labels.length !== named.labels) {
        report(
          'wrong-labels',
          file,
          block,
          `A ${block.type} block takes ${named.labels === 1 ? 'a name' : 'a type and a name'}.`,
          'Correct the labels.',
        );
      } else declare(tables[named.table], addressOfBlock(block, named.prefix), { file, block });
    }
  }
  return { directory, files, ...tables, ...lists, locals, providerSources: providerSourcesOf(lists.settings) };
}
