import { getOrCreate } from '../../base/collections.js';
import { didYouMean } from '../../base/suggest.js';
import { nameOf } from '../../terraform/address/subject.js';
import { argumentOf, effectiveBody, isSet } from '../../terraform/config/merge.js';
import type { Declaration } from '../../terraform/config/model.js';
import { replaceCode } from '../../terraform/hcl/edit.js';
import { staticKey } from '../../terraform/hcl/literal.js';
import { printKey } from '../../terraform/hcl/print.js';
import { isHiddenAt, type Reference } from '../../terraform/references/references.js';
import { asCheck } from './conditions.js';
import { plainReferenceIn } from './convert.js';
import { type Opening, refuse } from './model.js';
import { closable, nativeBlock } from './native.js';

/** The output that a reference to the call picks; `undefined` when it takes the whole object. */
export function outputRead(reference: Reference): string | undefined {
  const key = reference.kind === 'value' ? staticKey(reference.rest[0]) : undefined;
  return key === undefined ? undefined : `output.${key}`;
}

function codeOfOutput({ editor }: Opening, output: Declaration): string {
  const written = argumentOf(output, 'value');
  const code = written ? editor.codeOf(written.file, written.attribute.value) : 'null';
  return isSet(output, 'sensitive') ? `sensitive(${closable(code)})` : code;
}

/**
 * Points the root's references at the outputs' values: straight at one that is a plain reference, and at a
 * local for any other. Returns the blocks that take the call's place.
 */
export function inlineOutputs(opening: Opening): string[] {
  const { module, original, names, prefix, editor } = opening;
  const values = new Map(Array.from(module.outputs, ([address, output]) => [address, codeOfOutput(opening, output)]));
  const locals = new Map<string, string>();
  const localFor = (key: string, name: string): string =>
    getOrCreate(locals, key, () => names.claim(`local.${name}`, prefix));
  const localNameOf = (output: string): string =>
    nameOf(output) + (module.locals.has(`local.${nameOf(output)}`) ? '_output' : '');
  const codeFor = (output: string, isUsable: (code: string) => boolean): string => {
    const plain = plainReferenceIn(values.get(output) ?? 'null');
    return plain && isUsable(plain) ? plain : localFor(output, localNameOf(output));
  };

  for (const reference of opening.outer) {
    if (reference.kind !== 'value') continue;
    const { file, span, rest } = reference;
    const isUsable = (code: string): boolean => !isHiddenAt(reference, code);
    const output = outputRead(reference);
    if (output !== undefined && !values.has(output)) {
      const hint = didYouMean(nameOf(output), Array.from(values.keys(), nameOf));
      refuse(opening, file, span, `${original} has no output "${nameOf(output)}".`, `${hint}Correct the reference.`);
      continue;
    }
    const code = output === undefined ? localFor('', prefix) : codeFor(output, isUsable);
    if (!isUsable(code)) {
      const cause = `This must become ${code}, but a loop's variable named "local" hides that here.`;
      refuse(opening, file, span, cause, "Give the loop's variable another name.");
    }
    const end = (output === undefined ? undefined : rest[0]?.end) ?? span.end;
    editor.edit(file, replaceCode(file, { start: span.start, end }, code));
  }

  const whole = locals.get('');
  const fields = whole
    ? Array.from(values.keys(), (output) => `  ${printKey(nameOf(output))} = ${codeFor(output, () => true)}`)
    : [];
  for (const [address, output] of module.outputs) {
    const local = locals.get(address);
    const [base, ...overrides] = output.parts;
    editor.replace(base, [
      ...(local ? [nativeBlock('locals', [`${nameOf(local)} = ${values.get(address)}`])] : []),
      ...asCheck(opening, address, effectiveBody(output).blocks),
    ]);
    for (const part of overrides) editor.replace(part);
  }
  return whole ? [nativeBlock('locals', [`${nameOf(whole)} = {`, ...fields, '}'])] : [];
}
