import { hclString } from '../../base/quote.js';
import { namesOf } from '../../terraform/address/subject.js';
import { effectiveBody } from '../../terraform/config/merge.js';
import type { Declaration, Module } from '../../terraform/config/model.js';
import type { Expression, FileBlock, HclFile } from '../../terraform/hcl/ast.js';
import { type Edit, replaceCode } from '../../terraform/hcl/edit.js';
import { blocksOf, segmentsOf, unquote, unwrap } from '../../terraform/hcl/query.js';
import { ALL } from '../../terraform/references/demand.js';
import { type Reference, referencesInBody, referencesInValue } from '../../terraform/references/references.js';

function topLevelBlocks(module: Module): FileBlock[] {
  return module.files.flatMap((file) => file.body.blocks.map((block) => ({ file, block })));
}

/** Every reference written in a module, overridden ones too. */
export function allReferences(module: Module): Reference[] {
  return topLevelBlocks(module).flatMap(({ file, block }) => {
    if (block.type !== 'locals') return referencesInBody(block.type, effectiveBody({ parts: [{ file, block }] }));
    return block.body.attributes.flatMap(({ name, value }) => referencesInValue(file, value, ALL, name));
  });
}

export function referencesOf(declaration: Declaration): Reference[] {
  return referencesInBody(declaration.parts[0].block.type, effectiveBody(declaration));
}

/** The data sources inside `check` blocks. Their names must differ from all others of the module. */
export function scopedReaders(module: Module): Declaration[] {
  return module.checks.flatMap(({ file, block: check }) =>
    blocksOf(check.body, 'data').map((block) => ({
      address: `data.${block.labels.join('.')}`,
      parts: [{ file, block }],
    })),
  );
}

/** Replaces the first `names` names of a bare address, quoted or not, and keeps the keys and steps after them. */
export function replaceHead(file: HclFile, written: Expression, names: number, code: string): Edit {
  const address = unquote(written);
  const count = names + Number(segmentsOf(written)[0]?.name === 'resource');
  const last = address.kind === 'traversal' ? (address.steps[count - 2] ?? address.base) : address;
  if (written.kind !== 'literal') return replaceCode(file, { start: address.start, end: last.end }, code);
  const text = code + String(written.value).slice(last.end);
  return { ...written, text: file.syntax === 'json' ? JSON.stringify(text) : hclString(text) };
}

/** Makes a reference name something else. */
export function redirect(reference: Reference, code: string): Edit {
  const { file, span, kind, subject } = reference;
  if (kind === 'value') return replaceCode(file, span, code);
  return replaceHead(file, span as Expression, namesOf(subject).length, code);
}

/** A bare address without its keys. */
export function dottedNames(address: Expression): string {
  return segmentsOf(address)
    .map(({ name }) => name)
    .join('.');
}

export function itemsOf(list: Expression): readonly Expression[] {
  const value = unwrap(list);
  return value.kind === 'tuple' ? value.items : [];
}
