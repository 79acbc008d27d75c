import { groupBy } from '../../base/collections.js';
import { didYouMean } from '../../base/suggest.js';
import { nameOf } from '../../terraform/address/subject.js';
import { argumentOf, effectiveBody, isSet, refusesNull } from '../../terraform/config/merge.js';
import type { Declaration, FileAttribute } from '../../terraform/config/model.js';
import { rootResolver } from '../../terraform/config/values.js';
import type { Expression, FileBlock } from '../../terraform/hcl/ast.js';
import { applyEdits } from '../../terraform/hcl/edit.js';
import { literalValue } from '../../terraform/hcl/literal.js';
import { textOf } from '../../terraform/hcl/position.js';
import { childrenOf } from '../../terraform/hcl/query.js';
import { isHiddenAt, type Reference, referencesInBody } from '../../terraform/references/references.js';
import { Types } from '../../terraform/types/infer.js';
import { declaredType, type Type } from '../../terraform/types/type.js';
import { asCheck } from './conditions.js';
import { conforms, convertCode, plainReferenceIn } from './convert.js';
import { redirect } from './mentions.js';
import { type Opening, refuse } from './model.js';
import { closable, nativeBlock, nativeCode } from './native.js';

const META_ARGUMENTS: ReadonlySet<string> = new Set(['source', 'version', 'providers', 'depends_on']);

/**
 * What a module's variable becomes. Given a constant, it stays a `variable` with that default, and the engine goes on
 * converting and validating it. Given a reference that needs no conversion, it is an `alias`. Any other is a `local`.
 */
export interface Input {
  readonly variable: Declaration;
  readonly given: FileAttribute;
  readonly becomes: 'variable' | 'alias' | 'local';
  /** Replaces `var.NAME`. */
  readonly code: string;
}

function typesIn({ config }: Opening): Types {
  return new Types(config.root, { certain: true, resolve: rootResolver(config) });
}

function isConstant(expression: Expression): boolean {
  return expression.kind !== 'variable' && expression.kind !== 'call' && childrenOf(expression).every(isConstant);
}

function fallbackOf(variable: Declaration): string | undefined {
  const found = refusesNull(variable) ? argumentOf(variable, 'default') : undefined;
  return found && nativeCode(found.file, found.attribute.value, []);
}

function givenTo({ call }: Opening, variable: Declaration): FileAttribute | undefined {
  const argument = argumentOf(call, nameOf(variable.address));
  const isRefused = argument && refusesNull(variable) && literalValue(argument.attribute.value) === null;
  return argument && !isRefused ? argument : argumentOf(variable, 'default');
}

function aliasOf(opening: Opening, variable: Declaration, given: FileAttribute, have: Type): string | undefined {
  const code = plainReferenceIn(nativeCode(given.file, given.attribute.value, []));
  if (!code || !conforms(have, declaredType(variable))) return undefined;
  if (!have.present && fallbackOf(variable) !== undefined) return undefined;
  const source = opening.config.root.variables.get(code);
  if (isSet(variable, 'sensitive') && !(source && isSet(source, 'sensitive'))) return undefined;
  // The call's own outputs have no new names yet.
  const isOwnOutput = opening.outer.some(
    ({ file, span }) => file === given.file && span.start >= given.attribute.start && span.end <= given.attribute.end,
  );
  return isOwnOutput ? undefined : code;
}

function refuseStrayArguments(opening: Opening): void {
  const { call, module, original } = opening;
  for (const { file, attribute } of effectiveBody(call).attributes) {
    if (META_ARGUMENTS.has(attribute.name) || module.variables.has(`var.${attribute.name}`)) continue;
    const hint = didYouMean(attribute.name, Array.from(module.variables.keys(), nameOf));
    refuse(
      opening,
      file,
      attribute,
      `${original} has no variable "${attribute.name}".`,
      `${hint}Correct or remove the argument.`,
    );
  }
}

/** Decides what each variable becomes, and points the module's references there. */
export function bindInputs(opening: Opening): Input[] {
  const { call, module, original, names, prefix, editor } = opening;
  refuseStrayArguments(opening);
  const types = typesIn(opening);
  const uses = groupBy(opening.inner, ({ address }) => address);
  return [...module.variables.values()].flatMap((variable): Input[] => {
    const { address, parts } = variable;
    const given = givenTo(opening, variable);
    if (!given) {
      const { file, block } = call.parts[0];
      refuse(opening, file, block, `${original} needs the argument "${nameOf(address)}".`, 'Add it to the call.');
      return [];
    }
    const references = uses.get(address) ?? [];
    const hiddenAt = (code: string): Reference | undefined =>
      references.find((reference) => isHiddenAt(reference, code));
    const choose = (): Pick<Input, 'becomes' | 'code'> => {
      const isNative = parts.every(({ file }) => file.syntax === 'native');
      if (isNative && isConstant(given.attribute.value) && !argumentOf(variable, 'deprecated'))
        return { becomes: 'variable', code: names.claim(address, prefix) };
      const alias = aliasOf(opening, variable, given, types.of(given.attribute.value));
      // `depends_on` accepts a local, but not an attribute.
      if (alias && !hiddenAt(alias) && references.every(({ kind }) => kind === 'value'))
        return { becomes: 'alias', code: alias };
      const local = `local.${nameOf(address)}`;
      return { becomes: 'local', code: names.claim(module.locals.has(local) ? `${local}_input` : local, prefix) };
    };
    const input = { variable, given, ...choose() };
    const hidden = hiddenAt(input.code);
    if (hidden) {
      const cause = `${address} must become ${input.code}, but a loop's variable named "local" hides that here.`;
      refuse(opening, hidden.file, hidden.span, cause, "Give the loop's variable another name.");
    }
    if (input.code !== address)
      for (const reference of references) editor.edit(reference.file, redirect(reference, input.code));
    return [input];
  });
}

/** The comments on the lines above an argument, and on its own line. */
function commentsOf({ file, attribute }: FileAttribute): string[] {
  const found: string[] = [];
  let start = attribute.start;
  for (const comment of file.comments.filter(({ end }) => end <= attribute.start).reverse()) {
    const isAlone = file.text.slice(file.text.lastIndexOf('\n', comment.start) + 1, comment.start).trim() === '';
    if (!isAlone || file.text.slice(comment.end, start).trim() !== '') break;
    found.unshift(textOf(file, comment).trimEnd());
    start = comment.start;
  }
  const after = file.comments.find((comment) => comment.start >= attribute.end);
  if (after && /^[ \t]*$/.test(file.text.slice(attribute.end, after.start))) found.push(textOf(file, after).trimEnd());
  return found;
}

function keepVariable({ editor }: Opening, { variable, given, code }: Input): void {
  for (const part of variable.parts) editor.relabel(part, nameOf(code));
  const existing = argumentOf(variable, 'default');
  if (existing?.attribute === given.attribute) return;
  const value = editor.codeOf(given.file, given.attribute.value);
  const comments = commentsOf(given)
    .map((comment) => `${comment}\n  `)
    .join('');
  if (!existing) editor.addNested(variable.parts[0], `${comments}default = ${value}`);
  else if (!/\n|<</.test(comments + value) || textOf(existing.file, variable.parts[0].block).includes('\n'))
    editor.edit(existing.file, { ...existing.attribute, text: `${comments}default = ${value}` });
  else
    editor.replace(variable.parts[0], [nativeBlock(`variable "${nameOf(code)}"`, [`${comments}default = ${value}`])]);
}

/** A root variable that is passed straight in can take over the validations that read nothing else. */
function moveValidation({ config, editor }: Opening, { variable, code }: Input, validation: FileBlock): boolean {
  const target = config.root.variables.get(code)?.parts[0];
  const references = referencesInBody('validation', effectiveBody({ parts: [validation] }));
  if (target?.file.syntax !== 'native' || validation.file.syntax !== 'native') return false;
  if (references.some(({ address }) => address !== variable.address)) return false;
  const edits = references.map((reference) => redirect(reference, code));
  editor.addNested(target, applyEdits(validation.file.text, edits, validation.block));
  return true;
}

function localsFor(opening: Opening, { variable, given, code }: Input, types: Types): string {
  const { editor, names, prefix } = opening;
  const lines = commentsOf(given);
  const hoist = (value: string): string => {
    const address = names.claim(`${code}_given`, prefix);
    lines.push(`${nameOf(address)} = ${value}`);
    return address;
  };
  const written = editor.codeOf(given.file, given.attribute.value);
  const value = convertCode(
    written,
    { ...declaredType(variable), fallback: fallbackOf(variable) },
    { infer: (expression) => types.of(expression), hoist },
  );
  const isObscure = (text: string): boolean => /\btrue \? |can\(length\(/.test(text);
  if (isObscure(value) && !isObscure(written))
    lines.push(`# Converts to the type that ${variable.address} had in ${opening.original}.`);
  lines.push(`${nameOf(code)} = ${isSet(variable, 'sensitive') ? `sensitive(${closable(value)})` : value}`);
  return nativeBlock('locals', lines);
}

/** Rewrites the variable blocks. Every reference must have been redirected by now, as their code is copied. */
export function declareInputs(opening: Opening, inputs: readonly Input[]): void {
  const types = typesIn(opening);
  for (const input of inputs) {
    const { variable, becomes } = input;
    if (becomes === 'variable') {
      keepVariable(opening, input);
      continue;
    }
    const validations = effectiveBody(variable).blocks.filter(
      (validation) => !moveValidation(opening, input, validation),
    );
    const locals = becomes === 'local' ? [localsFor(opening, input, types)] : [];
    const [base, ...overrides] = variable.parts;
    opening.editor.replace(base, [...locals, ...asCheck(opening, variable.address, validations)]);
    for (const part of overrides) opening.editor.replace(part);
  }
}
