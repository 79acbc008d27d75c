import { getOrCreate, groupBy } from '../../base/collections.js';
import { soundsSecret } from '../../base/secret-names.js';
import { nameOf } from '../address/subject.js';
import { argumentOf, effectiveBody, isSet, repetitionOf } from '../config/merge.js';
import type { Declaration, Module, ModuleCall } from '../config/model.js';
import type { Expression } from '../hcl/ast.js';
import type { Resolver } from '../hcl/literal.js';
import { unquote } from '../hcl/query.js';
import type { StateInstance } from '../state/model.js';
import type { Chain } from './chain.js';
import { providerMarkedAttributes } from './sensitive-attributes.js';
import {
  anyElementOf,
  asSensitiveAs,
  computedFrom,
  either,
  hasMarks,
  MARKED,
  marksSignature,
  PRESENT,
  type Shape,
  UNKNOWN,
  unmarked,
} from './shape.js';
import { shapeOfExpression } from './shape-of-expression.js';
import { shapeOfInstance } from './shape-of-state.js';

/** The current objects of a resource over all instances of its module, by keyless address. */
export type InstanceLookup = (address: string) => readonly StateInstance[];

/** Every provider fills these in. */
const NEVER_NULL: readonly string[] = ['id', 'arn', 'name', 'self_link'];

const PRIMITIVES = ['string', 'number', 'bool'] as const;

function repeated(declaration: Declaration, each: Shape, keys: ReadonlyMap<string, Shape> = PRESENT.keys): Shape {
  const repetition = repetitionOf(declaration);
  if (repetition === 'single' || repetition === 'enabled') return { ...each, nullable: repetition === 'enabled' };
  return { ...PRESENT, container: repetition === 'count' ? 'tuple' : 'object', each, keys };
}

/** Works out the shapes of what one module can refer to, following values into and out of child modules. */
export class Shapes {
  private readonly known: Map<string, Shape> = new Map();
  private readonly children: Map<string, Shapes> = new Map();

  constructor(
    private readonly module: Module,
    private readonly shared: {
      readonly instancesOf: InstanceLookup;
      readonly hasState: boolean;
      readonly resolve: Resolver;
      readonly latestByType: Map<string, Shape>;
      readonly chain: Chain;
    },
    private readonly caller?: { readonly shapes: Shapes; readonly call: ModuleCall; readonly prefix: string },
  ) {}

  /** With `key`, the shape is only sure to be right for that attribute or output. */
  of(address: string, key?: string): Shape {
    const call = this.module.calls.get(address);
    if (call) return repeated(call, this.ofOutputs(call, key));
    const known = this.known.get(address);
    if (known) return known;
    const declaration = this.module.resources.get(address) ?? this.module.readers.get(address);
    if (!declaration) return this.remembered(address, () => this.ofNamedValue(address));
    const instances = this.instancesOf(address);
    if (instances.length === 0) {
      const shape = repeated(declaration, this.ofArguments(declaration, key));
      // What a module's variables switch off marks nothing today, though it may hold a secret one day.
      return this.caller && this.shared.hasState && repetitionOf(declaration) !== 'single' ? unmarked(shape) : shape;
    }
    return this.remembered(address, () => this.ofInstances(declaration, instances));
  }

  /** Whether the shape's keys are all the attributes or outputs that there are. */
  isComplete(address: string): boolean {
    return this.module.calls.get(address)?.module !== undefined || this.instancesOf(address).length > 0;
  }

  private instancesOf(address: string): readonly StateInstance[] {
    return this.shared.instancesOf((this.caller?.prefix ?? '') + address);
  }

  private remembered(key: string, compute: () => Shape): Shape {
    return this.shared.chain.follow(this.known, key, UNKNOWN, compute);
  }

  private ofExpression(expression: Expression, within?: Declaration): Shape {
    const collection = within && argumentOf(within, 'for_each')?.attribute.value;
    const bound = new Map<string, Shape>();
    if (within && collection) {
      const value = this.remembered(`${within.address} each`, () => anyElementOf(this.ofExpression(collection)));
      bound.set('each', {
        ...PRESENT,
        container: 'object',
        keys: new Map([
          ['key', PRESENT],
          ['value', value],
        ]),
      });
    }
    return shapeOfExpression(expression, { bound, shapeOf: (address, key) => this.of(address, key) });
  }

  private ofNamedValue(address: string): Shape {
    const local = this.module.locals.get(address)?.parts.at(-1);
    if (local) return this.ofExpression(local.attribute.value);
    const variable = this.module.variables.get(address);
    if (!variable) return PRESENT;
    const shape = this.ofVariable(variable, nameOf(address));
    return isSet(variable, 'sensitive') ? asSensitiveAs(shape, MARKED) : shape;
  }

  private ofVariable(variable: Declaration, name: string): Shape {
    if (!this.caller) return (this.shared.resolve('var', name) ?? null) === null ? UNKNOWN : PRESENT;
    const { shapes, call } = this.caller;
    const given = argumentOf(call, name) ?? argumentOf(variable, 'default');
    const shape = given ? shapes.ofExpression(given.attribute.value, call) : UNKNOWN;
    const written = argumentOf(variable, 'type')?.attribute.value;
    const type = written && unquote(written);
    const primitive = type?.kind === 'variable' ? PRIMITIVES.find((one) => one === type.name) : undefined;
    if (primitive) return { ...shape, primitive };
    if (type?.kind !== 'call') return shape;
    if (type.name === 'set') return computedFrom([shape], shape.nullable ? UNKNOWN : PRESENT);
    return type.name === 'list' || type.name === 'map' || type.name === 'object'
      ? { ...shape, container: type.name, listsAll: shape.listsAll && type.name !== 'object' }
      : shape;
  }

  private ofOutputs(call: ModuleCall, only: string | undefined): Shape {
    const { module } = call;
    if (!module)
      return { ...PRESENT, container: 'object', keys: new Map(only && soundsSecret(only) ? [[only, MARKED]] : []) };
    const prefix = `${this.caller?.prefix ?? ''}${call.address}.`;
    const child = getOrCreate(
      this.children,
      call.address,
      () => new Shapes(module, this.shared, { shapes: this, call, prefix }),
    );
    const wanted = module.outputs.get(`output.${only}`);
    const keys = new Map<string, Shape>();
    for (const output of wanted ? [wanted] : module.outputs.values()) {
      const value = argumentOf(output, 'value')?.attribute.value;
      const shape = child.remembered(output.address, () => (value ? child.ofExpression(value) : UNKNOWN));
      keys.set(nameOf(output.address), isSet(output, 'sensitive') ? asSensitiveAs(shape, MARKED) : shape);
    }
    return { ...PRESENT, container: 'object', keys };
  }

  private ofInstances(declaration: Declaration, instances: readonly StateInstance[]): Shape {
    const type = declaration.parts[0].block.labels[0] ?? '';
    // Instances with the same marks share a shape, so that few of them need to be parsed.
    const groups = [...groupBy(instances, ({ sensitivePaths }) => JSON.stringify(sensitivePaths)).values()];
    const shapes = groups.map((group) =>
      group
        .slice(0, 8)
        .map((instance) => shapeOfInstance(type, instance, this.shared.latestByType))
        .reduce(either),
    );
    const joined = shapes.reduce(either);
    const repetition = repetitionOf(declaration);
    const differ =
      shapes.length > 1 &&
      new Set(shapes.map(marksSignature)).size > 1 &&
      (repetition === 'count' || repetition === 'for_each');
    if (!differ) return repeated(declaration, joined);
    const keys = groups.flatMap((group, at) =>
      group.map(({ key }): [string, Shape] => [String(key), shapes[at] ?? joined]),
    );
    return repeated(declaration, unmarked(joined), new Map(keys));
  }

  /** With no object in the state, the block's own arguments are the best guide. */
  private ofArguments(declaration: Declaration, only: string | undefined): Shape {
    const keys = new Map(NEVER_NULL.map((name) => [name, PRESENT]));
    if (only && soundsSecret(only)) keys.set(only, MARKED);
    for (const { attribute } of effectiveBody(declaration).attributes) {
      const { name, value } = attribute;
      if ((only !== undefined && name !== only) || ['count', 'for_each', 'depends_on', 'provider'].includes(name))
        continue;
      const shape = this.remembered(`${declaration.address} ${name}`, () => this.ofExpression(value, declaration));
      if (hasMarks(shape) || !keys.has(name)) keys.set(name, shape);
    }
    for (const name of providerMarkedAttributes(declaration.parts[0].block.labels[0] ?? '')) keys.set(name, MARKED);
    return { ...PRESENT, container: 'object', keys };
  }
}
