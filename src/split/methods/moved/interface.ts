import { compareText, getOrCreate, unique } from '../../../base/collections.js';
import { isKind, nameOf } from '../../../terraform/address/subject.js';
import { argumentOf, isSet, literalArgument } from '../../../terraform/config/merge.js';
import type { Declaration, Module } from '../../../terraform/config/model.js';
import { type Edit, replaceWithString } from '../../../terraform/hcl/edit.js';
import { textOf } from '../../../terraform/hcl/position.js';
import { printObject } from '../../../terraform/hcl/print.js';
import type { Reference } from '../../../terraform/references/references.js';
import { PRESENT, type Shape } from '../../../terraform/references/shape.js';
import type { Distribution } from '../../layout/contents.js';
import { identifierFrom, Names, namesUnder } from '../../layout/names.js';
import type { Wire } from '../../layout/wires.js';

/** A child module's variable, and what its call gives it. */
export interface ChildVariable {
  readonly name: string;
  readonly description: string;
  readonly type: string;
  readonly sensitive?: boolean;
  readonly ephemeral?: boolean;
  readonly argument: string;
}

/** An output with no value of its own, which is ready only when a unit is. It carries a `depends_on` across. */
export interface ReadyOutput {
  readonly name: string;
  readonly producer: string;
  readonly unit: string;
}

/** A module call has arguments of its own by these names. */
const RESERVED: readonly string[] = [
  'source',
  'version',
  'providers',
  'count',
  'for_each',
  'depends_on',
  'lifecycle',
  'locals',
];

/** Only exact types are declared. Turning a tuple into a list, say, would change the value and so plan an update. */
function typeOf(shape: Shape, isNarrowed: boolean): string {
  if (shape.primitive) return shape.primitive;
  if (!isNarrowed || shape.container !== 'object' || shape.each) return 'any';
  return `object(${printObject(Array.from(shape.keys, ([key, inner]) => [key, typeOf(inner, false)]))})`;
}

/** Between modules, marks and nulls survive. A wire's name must also be free as a variable's. */
export function betweenModules(
  root: Module,
  wires: readonly Wire[],
): { wires: Wire[]; types: Map<string, string>; names: Names } {
  const names = new Names([...RESERVED, ...namesUnder('var.', root.variables.keys())]);
  const types = new Map<string, string>();
  const plain = wires.map((wire) => {
    const output = names.claim(wire.output);
    const hasPlainKeys = [...wire.shape.keys.keys()].every((key) => identifierFrom(key) === key);
    types.set(output, typeOf(wire.shape, wire.code.startsWith('{') && hasPlainKeys));
    return { ...wire, output, shape: PRESENT, secret: false, sensitive: false };
  });
  return { wires: plain, types, names };
}

export function crossingOrder({ homesOf }: Distribution, name: string, references: readonly Reference[]): Reference[] {
  return references.filter(
    (one) =>
      one.kind === 'order' && !isKind(one.address, 'var') && homesOf(one).length > 0 && !homesOf(one).includes(name),
  );
}

export function readyOutputsOf(distribution: Distribution, parent: string, names: Names): Map<string, ReadyOutput> {
  const readyOutputs = new Map<string, ReadyOutput>();
  for (const { name, references } of distribution.roots.filter((contents) => contents.name !== parent)) {
    for (const { address: unit } of crossingOrder(distribution, name, references)) {
      const wanted = identifierFrom(`${isKind(unit, 'module') ? nameOf(unit) : unit}_ready`);
      getOrCreate(readyOutputs, unit, () => ({
        name: names.claim(wanted),
        producer: distribution.homes.get(unit) ?? name,
        unit,
      }));
    }
  }
  return readyOutputs;
}

/** Replaces a bare address, which JSON syntax quotes. */
export function replaceAddress({ file, span }: Pick<Reference, 'file' | 'span'>, address: string): Edit {
  return file.syntax === 'json'
    ? replaceWithString(file, span, address)
    : { start: span.start, end: span.end, text: address };
}

function passedOn(variable: Declaration): ChildVariable {
  const name = nameOf(variable.address);
  const written = argumentOf(variable, 'type');
  const value = written?.attribute.value;
  const type = written && value && (value.kind === 'literal' ? String(value.value) : textOf(written.file, value));
  return {
    name,
    description: String(literalArgument(variable, 'description') ?? "The root's variable of the same name."),
    type: type ?? 'any',
    sensitive: isSet(variable, 'sensitive'),
    ephemeral: isSet(variable, 'ephemeral'),
    argument: variable.address,
  };
}

/** The root's variables that a child reads. Their defaults and validations stay with the root. */
export function variablesPassedOn(root: Module, references: readonly Reference[]): ChildVariable[] {
  const addresses = unique(references.map(({ address }) => address)).sort(compareText);
  return addresses.flatMap((address) => root.variables.get(address) ?? []).map(passedOn);
}
