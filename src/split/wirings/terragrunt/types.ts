import { argumentOf, repetitionOf } from '../../../terraform/config/merge.js';
import type { Declaration, Module, ModuleCall } from '../../../terraform/config/model.js';
import type { Expression } from '../../../terraform/hcl/ast.js';
import type { InstanceLookup } from '../../../terraform/references/shapes.js';
import { typeOfConstraint, typeOfExpression } from './type-of-expression.js';
import {
  collectionOf,
  commonToAll,
  elementOf,
  OTHER,
  STRING,
  structureOf,
  typeOfAttributes,
  type ValueType,
} from './value-type.js';

/** Longer chains of locals and outputs than this are not followed, to stay inside the stack. */
const MAX_CHAIN = 150;
const INSTANCES_SAMPLED = 8;

function repeated(declaration: Declaration, each: ValueType): ValueType {
  const repetition = repetitionOf(declaration);
  if (repetition === 'count') return collectionOf('tuple', each);
  return repetition === 'for_each' ? collectionOf('object', each) : each;
}

/** Works out the types of what one module can refer to, from its code and the state. */
export class Types {
  private readonly known: Map<string, ValueType> = new Map();

  constructor(
    private readonly module: Module,
    private readonly shared: { readonly instancesOf: InstanceLookup; depth: number },
    private readonly caller?: { readonly types: Types; readonly call: ModuleCall; readonly prefix: string },
  ) {}

  ofExpression(expression: Expression, within?: Declaration): ValueType {
    const collection = within && argumentOf(within, 'for_each')?.attribute.value;
    const each = structureOf('object', [
      ['key', STRING],
      ['value', collection ? elementOf(this.ofExpression(collection)) : OTHER],
    ]);
    return typeOfExpression(expression, { bound: new Map([['each', each]]), typeOf: (address) => this.of(address) });
  }

  private of(address: string): ValueType {
    const known = this.known.get(address);
    if (known || this.shared.depth > MAX_CHAIN) return known ?? OTHER;
    // Set first, since module calls may feed each other.
    this.known.set(address, OTHER);
    this.shared.depth++;
    const type = this.workOut(address);
    this.shared.depth--;
    this.known.set(address, type);
    return type;
  }

  private workOut(address: string): ValueType {
    const { calls, resources, readers, locals, variables } = this.module;
    const path = (this.caller?.prefix ?? '') + address;
    const call = calls.get(address);
    if (call) return repeated(call, this.ofOutputs(call, `${path}.`));
    const block = resources.get(address) ?? readers.get(address);
    if (block) {
      const sample = this.shared.instancesOf(path).slice(0, INSTANCES_SAMPLED);
      return repeated(block, commonToAll(sample.map((instance) => typeOfAttributes(instance.attributes()))));
    }
    const local = locals.get(address)?.parts.at(-1);
    if (local) return this.ofExpression(local.attribute.value);
    const variable = variables.get(address);
    return variable ? this.ofVariable(variable) : OTHER;
  }

  private ofVariable(variable: Declaration): ValueType {
    const { caller } = this;
    const written =
      caller && (argumentOf(caller.call, variable.address.slice('var.'.length)) ?? argumentOf(variable, 'default'));
    const given = written ? caller.types.ofExpression(written.attribute.value, caller.call) : OTHER;
    const constraint = argumentOf(variable, 'type');
    return constraint ? typeOfConstraint(constraint.attribute.value, given) : given;
  }

  private ofOutputs(call: ModuleCall, prefix: string): ValueType {
    if (!call.module) return OTHER;
    const child = new Types(call.module, this.shared, { types: this, call, prefix });
    return structureOf(
      'object',
      Array.from(call.module.outputs.values(), (output) => {
        const value = argumentOf(output, 'value')?.attribute.value;
        return [output.address.slice('output.'.length), value ? child.ofExpression(value) : OTHER];
      }),
    );
  }
}
