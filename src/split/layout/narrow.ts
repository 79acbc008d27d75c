import { compareText } from '../../base/collections.js';
import { hclString } from '../../base/quote.js';
import type { Repetition } from '../../terraform/config/merge.js';
import { printObject, printStep } from '../../terraform/hcl/print.js';
import { asSingle, type Demand, ofAnyElement } from '../../terraform/references/demand.js';
import {
  anyElementOf,
  fieldOf,
  hasSecrets,
  isSequence,
  PRESENT,
  type Shape,
} from '../../terraform/references/shape.js';

/** The code of a value to export, and its shape. */
export interface Narrowed {
  readonly code: string;
  readonly shape: Shape;
  /** It holds every attribute of a resource or every output of a module. */
  readonly whole: boolean;
}

/** The fields to keep, at any depth; `undefined` keeps the value as it is. */
type Selection = ReadonlyMap<string, Selection> | undefined;

function sortedKeys(demand: Demand): [string, Demand][] {
  return [...demand.keys].sort(([a], [b]) => compareText(a, b));
}

/** An attribute crosses whole, unless leaving out some of its fields keeps a secret out of the wire. */
function selectInValue(shape: Shape, demand: Demand): Selection {
  const byName = demand.keys.size > 0 && !demand.all && !demand.each && !demand.splat && !demand.optional;
  if (!byName || !hasSecrets(shape) || shape.secret || shape.nullable || isSequence(shape)) return undefined;
  return new Map(sortedKeys(demand).map(([key, inner]) => [key, selectInValue(fieldOf(shape, key), inner)]));
}

function selectAttributes(shape: Shape, written: Demand, complete: boolean): Selection {
  const demand = asSingle(written);
  if (demand.all || demand.each) return undefined;
  const present = sortedKeys(demand).filter(([key]) => !demand.optional || !complete || shape.keys.has(key));
  return new Map(present.map(([key, inner]) => [key, selectInValue(fieldOf(shape, key), inner)]));
}

function printSelected(code: string, selection: Selection): string {
  if (!selection) return code;
  return printObject(Array.from(selection, ([key, inner]) => [key, printSelected(code + printStep(key), inner)]));
}

function shapeSelected(shape: Shape, selection: Selection): Shape {
  if (!selection) return shape;
  const keys = new Map(Array.from(selection, ([key, inner]) => [key, shapeSelected(fieldOf(shape, key), inner)]));
  return { ...PRESENT, container: 'object', keys };
}

function selected(code: string, shape: Shape, selection: Selection, whole: boolean): Narrowed {
  return { code: printSelected(code, selection), shape: shapeSelected(shape, selection), whole };
}

export function narrowAttribute(code: string, shape: Shape, demand: Demand): Narrowed {
  return selected(code, shape, selectInValue(shape, demand), false);
}

function narrowCollection(code: string, shape: Shape, demand: Demand, keyed: boolean, complete: boolean): Narrowed {
  // Other instances' secrets do not cross when only some instances are named.
  const named = keyed && hasSecrets(shape) && selectInValue(shape, demand);
  if (named) {
    const instances = sortedKeys(demand).map(([key, inner]): [string, Selection] => [
      key,
      selectAttributes(fieldOf(shape, key), inner, complete),
    ]);
    return {
      code: printObject(
        instances.map(([key, selection]) => [key, printSelected(`${code}[${hclString(key)}]`, selection)]),
      ),
      shape: shapeSelected(shape, new Map(instances)),
      whole: instances.some(([, selection]) => !selection),
    };
  }
  const selection = selectAttributes(anyElementOf(shape), ofAnyElement(demand), complete);
  if (!selection) return { code, shape, whole: true };
  const element = printSelected('item', selection);
  const keys = new Map(Array.from(shape.keys, ([key, inner]) => [key, shapeSelected(inner, selection)]));
  return {
    code: keyed ? `{ for key, item in ${code} : key => ${element} }` : `[for item in ${code} : ${element}]`,
    shape: { ...shape, keys, each: shape.each && shapeSelected(shape.each, selection) },
    whole: false,
  };
}

/** A resource or module call, cut down to what is read. Indexes, splats and `for_each` work on it as before. */
export function narrowBlock(
  code: string,
  shape: Shape,
  demand: Demand,
  repetition: Repetition,
  complete: boolean,
): Narrowed {
  if (repetition === 'count') return narrowCollection(code, shape, demand, false, complete);
  if (repetition === 'for_each') return narrowCollection(code, shape, asSingle(demand), true, complete);
  const selection = selectAttributes(shape, demand, complete);
  const narrowed = selected(code, shape, selection, !selection);
  if (repetition === 'single' || !selection) return narrowed;
  return {
    code: `${code} == null ? null : ${narrowed.code}`,
    shape: { ...narrowed.shape, nullable: true },
    whole: false,
  };
}
