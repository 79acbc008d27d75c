// A root has one `required_providers` block, so the module's requirements are merged into it.

import { unique } from '../../base/collections.js';
import { hclString } from '../../base/quote.js';
import { isOverrideFile } from '../../terraform/config/files.js';
import type { FileAttribute, Module } from '../../terraform/config/model.js';
import type { FileBlock } from '../../terraform/hcl/ast.js';
import { literalValue } from '../../terraform/hcl/literal.js';
import { printValue } from '../../terraform/hcl/print.js';
import { attributeOf, blocksOf, unwrap, valueUnder } from '../../terraform/hcl/query.js';
import { sourceOf } from '../../terraform/references/providers.js';
import type { Argument } from './editor.js';
import { type Opening, refuse, warn } from './model.js';
import { nativeBlock } from './native.js';

interface Requirement extends FileAttribute {
  readonly source: string | undefined;
  readonly version: string | undefined;
}

function requirementBlocks({ settings }: Module): FileBlock[] {
  return settings.flatMap(({ file, block }) =>
    blocksOf(block.body, 'required_providers').map((inner) => ({ file, block: inner })),
  );
}

function requirementsOf(module: Module): Map<string, Requirement> {
  const requirements = new Map<string, Requirement>();
  for (const { file, block } of requirementBlocks(module)) {
    for (const attribute of block.body.attributes) {
      const value = unwrap(attribute.value);
      const field = (name: string): string | undefined => {
        // The old form is a version alone.
        const written = value.kind !== 'object' && name === 'version' ? value : valueUnder(value, name);
        return written && String(literalValue(written));
      };
      requirements.set(attribute.name, { file, attribute, source: field('source'), version: field('version') });
    }
  }
  return requirements;
}

function bothConstraints(...constraints: readonly (string | undefined)[]): string | undefined {
  const terms = constraints.flatMap((constraint) => constraint?.split(',') ?? []).map((term) => term.trim());
  return unique(terms).join(', ') || undefined;
}

function entryFor(name: string, source: string | undefined, version: string | undefined): Argument {
  const json = { ...(source && { source }), ...(version && { version }) };
  return { name, json, native: printValue(json) };
}

function engineVersionsOf({ settings }: Module): { written: FileAttribute; constraint: string }[] {
  const all = settings.flatMap(({ file, block }) => {
    const attribute = attributeOf(block.body, 'required_version');
    return attribute ? [{ written: { file, attribute }, constraint: String(literalValue(attribute.value)) }] : [];
  });
  const override = all.findLast(({ written }) => isOverrideFile(written.file.path));
  return override ? [override] : all;
}

/** Gives the root's name for each provider that the module names. `used` are the names that the root already relies on. */
export function localNames(opening: Opening, wanted: Iterable<string>, used: ReadonlySet<string>): Map<string, string> {
  const { config, module, prefix } = opening;
  const sources = new Map(Array.from(used, (name) => [name, sourceOf(config.root, name)]));
  const names = new Map<string, string>();
  for (const name of wanted) {
    const source = sourceOf(module, name);
    let chosen = sources.get(name) === source ? name : [...sources].find(([, other]) => other === source)?.[0];
    for (
      let candidate = name;
      chosen === undefined;
      candidate = `${prefix.replaceAll('_', '-').toLowerCase()}-${candidate}`
    )
      if (!sources.has(candidate)) chosen = candidate;
    sources.set(chosen, source);
    names.set(name, chosen);
  }
  return names;
}

/** Returns the blocks that the root needs in addition. */
export function mergeRequirements(opening: Opening, names: ReadonlyMap<string, string>): string[] {
  const { config, module, editor, original } = opening;
  const [own, theirs] = [requirementsOf(config.root), requirementsOf(module)];
  const added: Argument[] = [];
  for (const name of unique(names.values())) {
    const aliases = [...names].flatMap(([inner, outer]) => (outer === name ? [inner] : []));
    const declared = aliases.flatMap((inner) => theirs.get(inner) ?? []);
    const existing = own.get(name);
    const version = bothConstraints(existing?.version, ...declared.map((one) => one.version));
    const source =
      existing?.source ??
      declared[0]?.source ??
      (aliases.includes(name) ? undefined : sourceOf(module, aliases[0] ?? name));
    const entry = entryFor(name, source, version);
    if (!existing && (source || version)) added.push(entry);
    else if (existing && version !== bothConstraints(existing.version)) {
      const { file, attribute } = existing;
      const { value } = attribute;
      const written = valueUnder(value, 'version');
      const whole = file.syntax === 'json' ? JSON.stringify(entry.json) : entry.native;
      editor.edit(file, written ? { ...written, text: hclString(version ?? '') } : { ...value, text: whole });
    }
  }

  const lines: string[] = [];
  const [current] = engineVersionsOf(config.root).slice(-1);
  const version = bothConstraints(current?.constraint, ...engineVersionsOf(module).map(({ constraint }) => constraint));
  if (version && !current) lines.push(`required_version = ${hclString(version)}`);
  else if (version && current && version !== bothConstraints(current.constraint))
    editor.edit(current.written.file, { ...current.written.attribute.value, text: hclString(version) });
  const [holder] = requirementBlocks(config.root);
  if (holder) for (const entry of added) editor.addArgument(holder, entry);
  else if (added.length > 0)
    lines.push(
      ...(lines.length > 0 ? [''] : []),
      'required_providers {',
      ...added.map(({ name, native }) => `  ${name} = ${native}`),
      '}',
    );

  for (const { file, block } of module.settings) {
    for (const meta of blocksOf(block.body, 'provider_meta'))
      warn(
        opening,
        file,
        meta,
        `The provider_meta block of ${original} is left out.`,
        "Add it to a new root's terraform block if you need it.",
      );
    const experiments = attributeOf(block.body, 'experiments');
    if (experiments)
      refuse(
        opening,
        file,
        experiments,
        `${original} turns on experiments, which apply to one module only.`,
        'Remove them, or leave the call whole.',
      );
  }
  const blocks = lines.length > 0 ? [nativeBlock('terraform', lines)] : [];
  for (const [at, part] of module.settings.entries()) editor.replace(part, at === 0 ? blocks : []);
  return module.settings.length > 0 ? [] : blocks;
}
