// Spells out, as code, the conversion that the engine applies to a value on its way into a variable.
import type { Expression, ObjectLiteral } from '../../terraform/hcl/ast.js';
import { applyEdits, type Edit } from '../../terraform/hcl/edit.js';
import { literalValue } from '../../terraform/hcl/literal.js';
import { parseStandalone } from '../../terraform/hcl/parse.js';
import { printKey, printObject, printStep } from '../../terraform/hcl/print.js';
import { unwrap } from '../../terraform/hcl/query.js';
import {
  ANY,
  isPrimitive,
  memberOf,
  partsOf,
  SAMPLES,
  type Type,
  typeOfPrimitive,
} from '../../terraform/types/type.js';
import { separatorOf } from './editor.js';
import { closable } from './native.js';
import { withoutItems } from './removal.js';

export interface Converter {
  infer(expression: Expression): Type;
  /** Gives code a name, so that it can be used several times. */
  hoist(code: string): string;
}

/** Stands for the value until it is known how often the conversion reads it. */
const VALUE = '\0';

function parseCode(code: string): Expression {
  return parseStandalone('an argument', `${code}\n`);
}

/** Such as `var.env` or `aws_subnet.a[0].id`, to which more steps can be added. */
function isPlainReference(expression: Expression): boolean {
  if (expression.kind !== 'traversal' || expression.base.kind !== 'variable') return false;
  return expression.steps.every(
    (step) => step.kind === 'attribute' || (step.kind === 'index' && !step.legacy && step.key.kind === 'literal'),
  );
}

export function plainReferenceIn(code: string): string | undefined {
  const value = unwrap(parseCode(code));
  return isPlainReference(value) ? code.slice(value.start, value.end) : undefined;
}

export function conforms(have: Type, want: Type): boolean {
  if (want.kind === 'any') return true;
  if (have.kind !== want.kind) return false;
  if (want.each) return conforms(memberOf(have, 0), want.each);
  if (have.keys.size !== want.keys.size) return false;
  return [...want.keys].every(([name, type]) => {
    const part = have.keys.get(name);
    return part !== undefined && conforms(part, type) && (type.fallback === undefined || part.present);
  });
}

/** Some value of exactly this type. A conditional's unused branch lends its type to the result. */
function sampleOf(type: Type): string | undefined {
  if (isPrimitive(type.kind)) return SAMPLES[type.kind];
  const parts = partsOf(type).map(sampleOf);
  if (type.kind === 'any' || parts.includes(undefined)) return undefined;
  if (type.kind === 'object') return printObject(Array.from(type.keys.keys(), (name, at) => [name, `${parts[at]}`]));
  if (type.kind === 'tuple') return `[${parts.join(', ')}]`;
  return type.kind === 'map' ? `tomap({ key = ${parts[0]} })` : `to${type.kind}([${parts[0]}])`;
}

function operand(code: string): string {
  const { kind } = parseCode(code.replaceAll(VALUE, 'value'));
  return kind === 'conditional' ? `(${closable(code)})` : closable(code);
}

function typed(code: string, type: Type): string {
  const sample = sampleOf(type);
  return sample ? `true ? ${operand(code)} : ${sample}` : code;
}

function nullOf(type: Type): string {
  const hasCast = isPrimitive(type.kind) || type.each?.kind === 'any';
  return hasCast ? `to${type.kind}(null)` : typed('null', type);
}

/** Comparing a collection with null would spread the sensitivity of any one element over the whole result. */
function isGiven(code: string, type: Type): string {
  return type.kind === 'any' || isPrimitive(type.kind) ? `${code} != null` : `can(length(${code}))`;
}

function rebuilt(code: string, have: Type, want: Type, depth: number): string {
  const inner = (step: string, key: string | number, type: Type): string =>
    convert(step, memberOf(have, key), type, depth);
  if (want.kind === 'tuple')
    return `[${partsOf(want)
      .map((type, at) => inner(`${code}[${at}]`, at, type))
      .join(', ')}]`;
  if (want.kind === 'object') {
    const entries = Array.from(want.keys, ([name, field]): [string, string] => {
      const isThere = have.kind === 'object' ? have.keys.has(name) : undefined;
      if (isThere === false && field.optional) return [name, absent(field)];
      const step = field.optional && !isThere ? `try(${code}${printStep(name)}, null)` : code + printStep(name);
      return [name, convertOr(step, field.optional && !isThere ? ANY : memberOf(have, name), field, depth)];
    });
    return printObject(entries);
  }
  const [key, item] = depth === 0 ? ['key', 'item'] : [`key${depth + 1}`, `item${depth + 1}`];
  const element = convert(item, have.each ?? ANY, memberOf(want, 0), depth + 1);
  const loop =
    want.kind === 'map'
      ? `{ for ${key}, ${item} in ${code} : ${key} => ${element} }`
      : `[for ${item} in ${code} : ${element}]`;
  return sampleOf(want) ? loop : `to${want.kind}(${loop})`;
}

function convert(code: string, have: Type, want: Type, depth: number): string {
  if (conforms(have, want)) return code;
  if (isPrimitive(want.kind)) return `to${want.kind}(${code})`;
  if (want.each) {
    const parts = partsOf(have);
    const fits = parts.length > 0 && parts.every((part) => conforms(part, memberOf(want, 0)));
    if (fits || want.each.kind === 'any') return `to${want.kind}(${code})`;
    // Of the primitive types, string is the one that a conditional prefers.
    if (want.each.kind === 'string')
      return typed(want.kind === 'set' && have.kind !== 'set' ? `toset(${code})` : code, want);
  }
  const value = rebuilt(code, have, want, depth);
  if (!have.present) return `${isGiven(code, want)} ? ${value} : ${operand(nullOf(want))}`;
  return want.each ? typed(value, want) : value;
}

function absent({ fallback, ...type }: Type): string {
  if (fallback === undefined) return nullOf(type);
  const infer = (value: Expression): Type => typeOfPrimitive(literalValue(value));
  return convertCode(fallback, type, { infer, hoist: (code) => `(${closable(code)})` });
}

function convertOr(code: string, have: Type, type: Type, depth: number): string {
  if (type.fallback === undefined || have.present) return convert(code, have, type, depth);
  if (!sampleOf(type)) {
    // A conditional would convert the two to one type, where `any` lets each keep its own.
    return `[${convert(code, have, type, depth)}, ${closable(absent(type))}][${isGiven(code, type)} ? 0 : 1]`;
  }
  const given = convert(code, { ...have, present: true }, type, depth);
  return `${isGiven(code, type)} ? ${operand(given)} : ${operand(absent(type))}`;
}

/** An object literal stays one, so that its fields can still be followed one by one. */
function objectEdits(
  source: string,
  object: ObjectLiteral,
  fields: ReadonlyMap<string, Type>,
  converter: Converter,
): Edit[] {
  const fieldOf = new Map(object.entries.map((entry) => [entry, fields.get(String(literalValue(entry.key)))]));
  const written = new Set(fieldOf.values());
  const missing = [...fields].filter(([, field]) => !written.has(field));
  const first = object.entries.find((entry) => fieldOf.get(entry));
  if (!first) return [{ ...object, text: printObject(missing.map(([name, field]) => [name, absent(field)])) }];
  const separator = separatorOf({ text: source }, object, first, '');
  const added = missing.map(([name, field]) => `${printKey(name)} = ${absent(field)}${separator}`).join('');
  return [
    { start: first.start, end: first.start, text: added },
    ...withoutItems(object, object.entries, (entry) => !fieldOf.get(entry)),
    ...[...fieldOf].flatMap(([{ value }, field]) =>
      field ? { ...value, text: convertIn(source, value, field, converter) } : [],
    ),
  ];
}

function convertLiteral(source: string, value: Expression, want: Type, converter: Converter): string | undefined {
  if (
    value.kind === 'literal' &&
    want.kind === 'number' &&
    /^"(0|[1-9]\d*)"$/.test(source.slice(value.start, value.end))
  )
    return String(value.value);
  if (value.kind === 'object' && want.kind === 'object' && value.entries.every(({ key }) => key.kind === 'literal'))
    return applyEdits(source, objectEdits(source, value, want.keys, converter), value);
  const fits = value.kind === 'object' ? want.kind === 'map' : /^(list|set|tuple)$/.test(want.kind);
  const items =
    value.kind === 'object' ? value.entries.map((entry) => entry.value) : value.kind === 'tuple' && value.items;
  if (!fits || !items) return undefined;
  const edits = items.map((item, at) => ({
    ...item,
    text: convertIn(source, item, memberOf(want, at), converter),
  }));
  const code = applyEdits(source, edits, value);
  if (want.kind === 'tuple') return code;
  return items.length > 0 ? `to${want.kind}(${code})` : typed(sampleOf(want) ? code : `to${want.kind}(${code})`, want);
}

function convertIn(source: string, written: Expression, field: Type, converter: Converter): string {
  const code = source.slice(written.start, written.end);
  const value = unwrap(written);
  if (value.kind === 'literal' && value.value === null) return absent(field);
  const have = converter.infer(value);
  const pattern = convertOr(VALUE, have, field, 0);
  if (pattern === VALUE) return code;
  const literal = value === written ? convertLiteral(source, value, field, converter) : undefined;
  if (literal) return literal;
  if (!pattern.includes(VALUE)) return pattern;
  const [before = '', after = '', ...more] = pattern.split(VALUE);
  if (more.length > 0 || /^[.[]/.test(after))
    return pattern.split(VALUE).join(isPlainReference(written) ? code : converter.hoist(code));
  return before + (before.endsWith('(') ? closable(code) : operand(code)) + after;
}

/** Code for the value that `code` becomes in a variable of this type, with this default for null. */
export function convertCode(code: string, field: Type, converter: Converter): string {
  return convertIn(code, parseCode(code), field, converter);
}
