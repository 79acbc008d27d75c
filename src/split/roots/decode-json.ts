// What the wirings that carry values as JSON have in common.

import type { CodeSurvey } from '../../estate/graph/from-code.js';
import { factsOf } from '../../estate/graph/holdings.js';
import { argumentOf } from '../../terraform/config/merge.js';
import type { Module } from '../../terraform/config/model.js';
import type { HclFile, Span } from '../../terraform/hcl/ast.js';
import { parseStandalone } from '../../terraform/hcl/parse.js';
import { unwrap } from '../../terraform/hcl/query.js';
import { Types } from '../../terraform/types/infer.js';
import { isPrimitive, type Type } from '../../terraform/types/type.js';
import type { Names } from '../layout/names.js';
import { restoreType } from '../layout/restore-type.js';
import type { Wire } from '../layout/wires.js';

/** A local that gives a value back from its JSON, or leads up to one. */
export interface Decoded {
  readonly name: string;
  readonly code: string;
}

function placeOf(file: HclFile, { start, end }: Span): string {
  return `${start}-${end} ${file.path}`;
}

function forEachPlaces({ resources, calls, readers }: Module): Set<string> {
  const found = [...resources.values(), ...calls.values(), ...readers.values()].flatMap(
    (declaration) => argumentOf(declaration, 'for_each') ?? [],
  );
  return new Set(found.map(({ file, attribute }) => placeOf(file, unwrap(attribute.value))));
}

/** Gives the type that each wire's value has in the monolith, as far as its code, its states and its providers show it. */
export function wireTypes({ code: { root }, holdings, schemaOf }: CodeSurvey): (wire: Wire) => Type {
  const evidence = { certain: false, instancesOf: factsOf(holdings).instancesOf } as const;
  const [stored, declared] = [new Types(root, evidence), new Types(root, { ...evidence, schemaOf })];
  const forEaches = forEachPlaces(root);
  return ({ code, uses, shape }) => {
    const value = parseStandalone('wire.tf', `${code}\n`);
    // Most wires are strings, which need no schema, and reading one takes seconds.
    const type = stored.of(value).kind === 'string' ? stored.of(value) : declared.of(value);
    if (shape.nullable && isPrimitive(type.kind)) return { ...type, typedNull: type.kind };
    // With no schema, a state shows lists and sets alike, but `for_each` takes no list.
    const isSet =
      type.kind === 'list' && uses.some(({ reference, span }) => forEaches.has(placeOf(reference.file, span)));
    return isSet ? { ...type, kind: 'set' } : type;
  };
}

/** What a reader would call a wire's value: `network_vpc_id`. */
export function nameInReader({ producer, output }: Wire): string {
  return `${producer}_${output}`.replace(/\W+/g, '_').replace(/^(?=\d)/, '_');
}

/** The locals that give the result of `decoded` its type back. The last is called `name`. */
export function decoding(name: string, decoded: string, type: Type, names: Names): Decoded[] {
  const code = restoreType(decoded, type);
  if (code.indexOf(decoded) === code.lastIndexOf(decoded)) return [{ name, code }];
  const raw = names.claim(`${name}_raw`);
  return [
    { name: raw, code: decoded },
    { name, code: restoreType(`local.${raw}`, type) },
  ];
}
