import { nameOf, type Subject } from '../address/subject.js';
import { argumentOf, refusesNull, repetitionOf } from '../config/merge.js';
import type { Declaration, Module, ModuleCall, SchemaLookup } from '../config/model.js';
import type { Conditional, Expression, For, Step, Traversal } from '../hcl/ast.js';
import { type Resolver, staticKey } from '../hcl/literal.js';
import { endOfSplat, unwrap } from '../hcl/query.js';
import { Chain } from '../references/chain.js';
import { addressOfTraversal } from '../references/references.js';
import type { InstanceLookup } from '../references/shapes.js';
import { certainResult, likelyResult } from './of-call.js';
import { notationOfBlock } from './of-schema.js';
import { typeOfAttributes, typeOfNotation } from './of-state.js';
import {
  ANY,
  collectionOf,
  common,
  commonToAll,
  declaredType,
  elementOf,
  isCollection,
  isPrimitive,
  memberOf,
  SAMPLES,
  STRING,
  structureOf,
  type Type,
  typeOfPrimitive,
} from './type.js';

function isWrittenEmpty(written: Expression): boolean {
  const value = unwrap(written);
  return (
    (value.kind === 'tuple' && value.items.length === 0) || (value.kind === 'object' && value.entries.length === 0)
  );
}

/**
 * A `certain` type holds for every value, so a conversion to it may be left out; all else is `any`. A `likely` type
 * also draws on what the state holds today and on what functions usually give.
 */
export type Evidence =
  | { readonly certain: true; readonly resolve: Resolver }
  | { readonly certain: false; readonly instancesOf: InstanceLookup; readonly schemaOf?: SchemaLookup | undefined };

/** Names bound by `for` and `for_each`. */
type Bound = ReadonlyMap<string, Type>;

const INSTANCES_SAMPLED = 8;
const PRESENT: Type = { ...ANY, present: true };

/** Some other providers have numbers for ids. */
function readsTextId({ kind, type = '' }: Subject, rest: readonly Step[]): boolean {
  const [step, ...others] = rest.filter((one) => one.kind !== 'index');
  const isId = step?.kind === 'attribute' && step === rest.at(-1) && /^(id|arn)$/.test(step.name) && !others.length;
  return isId && kind !== 'ephemeral' && /^(aws|azurerm|google|terraform|null|tls|local|random)_/.test(type);
}

function repeated(declaration: Declaration, each: Type): Type {
  const repetition = repetitionOf(declaration);
  if (repetition === 'count') return collectionOf('tuple', each);
  return repetition === 'for_each' ? collectionOf('object', each) : each;
}

/** Works out the types of expressions in one module. */
export class Types {
  private readonly known: Map<string, Type> = new Map();

  constructor(
    private readonly module: Module,
    private readonly evidence: Evidence,
    private readonly caller?: { readonly types: Types; readonly call: ModuleCall; readonly prefix: string },
    private readonly chain: Chain = new Chain(),
  ) {}

  /** `within` is the block that gives `each` its meaning. */
  of(expression: Expression, within?: Declaration): Type {
    const collection = within && argumentOf(within, 'for_each')?.attribute.value;
    const each =
      collection && structureOf('object', Object.entries({ key: STRING, value: elementOf(this.of(collection)) }));
    return this.infer(expression, new Map(each ? [['each', each]] : []));
  }

  private infer(written: Expression, bound: Bound): Type {
    const expression = unwrap(written);
    const of = (inner: Expression): Type => this.infer(inner, bound);
    const { certain } = this.evidence;
    switch (expression.kind) {
      case 'literal':
        return typeOfPrimitive(expression.value);
      case 'template':
        return typeOfPrimitive('');
      case 'operation':
        return typeOfPrimitive(expression.operators.every((operator) => '+-*/%'.includes(operator)) ? 0 : true);
      case 'variable':
        return bound.get(expression.name) ?? ANY;
      case 'traversal':
        return this.ofTraversal(expression, bound);
      case 'tuple':
        return { ...structureOf('tuple', Object.entries(expression.items.map(of))), present: true };
      case 'object': {
        const named = expression.entries.flatMap(({ key, value }) =>
          key.kind === 'literal' ? [[String(key.value), of(value)] as const] : [],
        );
        return certain && named.length < expression.entries.length
          ? PRESENT
          : { ...structureOf('object', named), present: true };
      }
      case 'for':
        return certain ? PRESENT : this.ofFor(expression, bound);
      case 'call': {
        const types = expression.args.map(of);
        if (certain) return certainResult(expression.name, expression.expandsLast ? [ANY] : types);
        return likelyResult(
          expression,
          expression.expandsLast ? types.with(-1, elementOf(types.at(-1) ?? ANY)) : types,
        );
      }
      case 'conditional':
        return this.ofConditional(expression, bound);
      default:
        return ANY;
    }
  }

  /** The engine converts both results to one type: tuples of different lengths to a list, unlike objects to a map. */
  private ofConditional({ whenTrue, whenFalse }: Conditional, bound: Bound): Type {
    const [a, b] = [this.infer(whenTrue, bound), this.infer(whenFalse, bound)];
    if (this.evidence.certain)
      return { ...(a.kind === b.kind && isPrimitive(a.kind) ? a : ANY), present: a.present && b.present };
    if (whenTrue.kind === 'literal' && whenTrue.value === null) return b;
    if (whenFalse.kind === 'literal' && whenFalse.value === null) return a;
    if (a.kind === 'any' || b.kind === 'any') return ANY;
    const element = elementOf(common(a, b));
    if (a.kind === b.kind && isPrimitive(element.kind)) {
      const sample = SAMPLES[element.kind];
      const isEmptied = [whenTrue, whenFalse].some(isWrittenEmpty);
      if (a.kind === 'tuple' && isEmptied) return { ...collectionOf('list', element), sample: `tolist([${sample}])` };
      const differ =
        !a.each && !b.each && new Set([...a.keys.keys(), ...b.keys.keys()]).size > Math.min(a.keys.size, b.keys.size);
      if (a.kind === 'object' && (isEmptied || differ))
        return { ...collectionOf('map', element), sample: `tomap({ any = ${sample} })` };
    }
    const written = [a, b].every(({ kind, each }) => kind === 'tuple' && !each);
    if (written && a.keys.size !== b.keys.size) return collectionOf('list', element);
    return a.kind === b.kind ? common(a, b) : ([a, b].find(({ kind }) => isCollection(kind)) ?? ANY);
  }

  private ofFor(loop: For, outer: Bound): Type {
    const bound = new Map(outer).set(loop.valueName, elementOf(this.infer(loop.collection, outer)));
    if (loop.keyName !== undefined) bound.set(loop.keyName, ANY);
    const value = this.infer(loop.value, bound);
    return collectionOf(loop.key ? 'object' : 'tuple', loop.groups ? collectionOf('tuple', value) : value);
  }

  private ofTraversal({ base, steps }: Traversal, bound: Bound): Type {
    const target = base.kind === 'variable' && !bound.has(base.name) && addressOfTraversal(base.name, steps);
    if (!target) return this.afterSteps(this.infer(base, bound), steps);
    const rest = steps.slice(target.steps);
    if (this.evidence.certain && readsTextId(target.subject, rest)) return STRING;
    const { address, subject } = target;
    const type = this.chain.follow(this.known, address, ANY, () => this.ofAddress(address, subject));
    return this.afterSteps(type, rest);
  }

  private afterSteps(start: Type, steps: readonly Step[]): Type {
    const { certain } = this.evidence;
    let type = start;
    for (const [at, step] of steps.entries()) {
      if (step.kind === 'splat') {
        if (certain || type.kind === 'any') return ANY;
        const end = endOfSplat(steps, at);
        const each = this.afterSteps(type.kind === 'object' ? type : elementOf(type), steps.slice(at + 1, end));
        const kind = type.kind === 'list' || type.kind === 'set' ? 'list' : 'tuple';
        return this.afterSteps(collectionOf(kind, each), steps.slice(end));
      }
      const key = staticKey(step);
      type = key !== undefined ? memberOf(type, key) : certain ? (type.each ?? ANY) : elementOf(type);
    }
    return type;
  }

  private ofAddress(address: string, { kind, name, type = '' }: Subject): Type {
    const { module, evidence } = this;
    if (kind === 'path' || kind === 'terraform') return typeOfPrimitive(name === 'applying' ? true : '');
    const local = module.locals.get(address)?.parts.at(-1);
    if (local) return this.of(local.attribute.value);
    const variable = module.variables.get(address);
    if (variable) return this.ofVariable(variable, name);
    const path = (this.caller?.prefix ?? '') + address;
    const call = module.calls.get(address);
    // A remote module's code may change with its next version.
    const isSettled = call?.local && repetitionOf(call) === 'single';
    if (call) return isSettled || !evidence.certain ? repeated(call, this.ofOutputs(call, `${path}.`)) : ANY;
    const block = module.resources.get(address) ?? module.readers.get(address);
    if (!block || evidence.certain) return ANY;
    const sample = evidence.instancesOf(path).slice(0, INSTANCES_SAMPLED);
    const schema = evidence.schemaOf?.(kind === 'data' ? 'data' : 'managed', type);
    if (!schema) return repeated(block, commonToAll(sample.map((instance) => typeOfAttributes(instance.attributes()))));
    const notation = notationOfBlock(schema);
    const values = sample.length > 0 ? sample.map((instance) => instance.attributes()) : [undefined];
    return repeated(block, commonToAll(values.map((value) => typeOfNotation(notation, value))));
  }

  private ofVariable(variable: Declaration, name: string): Type {
    const { caller, evidence } = this;
    if (evidence.certain) {
      const type = declaredType(variable);
      if (type.kind !== 'any') return { ...type, present: refusesNull(variable) };
      return caller ? ANY : typeOfPrimitive(evidence.resolve('var', name));
    }
    const written = caller && (argumentOf(caller.call, name) ?? argumentOf(variable, 'default'));
    return declaredType(variable, written ? caller.types.of(written.attribute.value, caller.call) : ANY);
  }

  private ofOutputs(call: ModuleCall, prefix: string): Type {
    if (!call.module) return ANY;
    const child = new Types(call.module, this.evidence, { types: this, call, prefix }, this.chain);
    const outputs = Array.from(call.module.outputs.values(), (output): [string, Type] => {
      const value = argumentOf(output, 'value')?.attribute.value;
      return [nameOf(output.address), value ? child.of(value) : ANY];
    });
    return structureOf('object', outputs);
  }
}
