import { formatSubject, namesOf, type Subject, subjectFromNames, subjectOf } from '../address/subject.js';
import type { EffectiveBody } from '../config/merge.js';
import type { Attribute, Block, Expression, HclFile, Span, Step, Traversal } from '../hcl/ast.js';
import { staticKey } from '../hcl/literal.js';
import { attributeOf, blocksOf, segmentsOf, unquote, unwrap } from '../hcl/query.js';
import { ALL, type Demand, NOTHING, ofEach, ofField } from './demand.js';
import { type Binding, bind, bindingOf, type Tracer, trace } from './trace.js';

interface Mention {
  /** `aws_vpc.main`, `module.vpc`, `data.aws_ami.x`, `local.name`, `var.env`, `path.module` and so on. */
  readonly address: string;
  readonly subject: Subject;
  readonly file: HclFile;
  /** For a value, the part of the traversal that spells the address. */
  readonly span: Span;
  /** The argument that it flows into. */
  readonly argument: string;
  readonly demand: Demand;
}

export interface ValueReference extends Mention {
  readonly kind: 'value';
  /** The steps after the address. */
  readonly rest: readonly Step[];
  /** The loops around it. */
  readonly scope: Binding | undefined;
}

/** An item of `depends_on`. */
export interface OrderReference extends Mention {
  readonly kind: 'order';
  readonly list: Attribute;
}

/** A use of a provider, addressed as `provider.aws.dr`, or an item of `replace_triggered_by`. */
export interface OtherReference extends Mention {
  readonly kind: 'provider' | 'function' | 'trigger';
}

export type Reference = ValueReference | OrderReference | OtherReference;

const THREE_PART_ROOTS: ReadonlySet<string> = new Set(['data', 'ephemeral', 'action', 'resource']);
const BLOCK_BOUND_ROOTS: ReadonlySet<string> = new Set(['self', 'count', 'each']);

/** Arguments that hold names or constants, and never values. */
const NOT_VALUES: ReadonlySet<string> = new Set([
  'variable.type',
  'variable.default',
  'lifecycle.ignore_changes',
  'import.to',
  'moved.from',
  'moved.to',
  'removed.from',
]);

function addressIn(names: readonly string[]): { address: string; length: number } | undefined {
  const length = THREE_PART_ROOTS.has(names[0] ?? '') ? 3 : 2;
  if (names.length < length || BLOCK_BOUND_ROOTS.has(names[0] ?? '')) return undefined;
  return { address: names.slice(names[0] === 'resource' ? 1 : 0, length).join('.'), length };
}

/** The address that a traversal starts with, and how many steps spell it. */
export function addressOfTraversal(
  root: string,
  steps: readonly Step[],
): { address: string; subject: Subject; steps: number } | undefined {
  const names = [root];
  for (const step of steps.slice(0, 2)) {
    const key = staticKey(step);
    if (key === undefined) break;
    names.push(String(key));
  }
  const found = addressIn(names);
  return found && { address: found.address, subject: subjectFromNames(names), steps: found.length - 1 };
}

/** A provider's functions work without its configuration, unless the call names an alias. */
export function needsNoBlock({ kind, subject }: Reference): boolean {
  return kind === 'function' && subject.alias === undefined;
}

/** Whether a loop's variable, as in `for data in`, would capture the first name of code put in this reference's place. */
export function isHiddenAt(reference: Reference, code: string): boolean {
  return reference.kind === 'value' && bindingOf(reference.scope, namesOf(subjectOf(code))[0] ?? '') !== undefined;
}

function tracerInto(found: Reference[], file: HclFile, argument: string, scope: Binding | undefined): Tracer {
  return {
    scope,
    guarded: false,
    onTraversal(traversal: Traversal, root: string, demands: readonly Demand[], within: Binding | undefined): void {
      const target = addressOfTraversal(root, traversal.steps);
      if (!target) return;
      const { address, subject } = target;
      const span = { start: traversal.start, end: traversal.steps[target.steps - 1]?.end ?? traversal.end };
      const rest = traversal.steps.slice(target.steps);
      const demand = demands[target.steps] ?? ALL;
      found.push({ kind: 'value', address, subject, file, span, argument, demand, rest, scope: within });
    },
    onCall(call): void {
      if (!call.name.startsWith('provider::')) return;
      const subject = subjectFromNames(call.name.split('::').slice(0, -1));
      found.push({
        kind: 'function',
        address: formatSubject(subject),
        subject,
        file,
        span: call,
        argument,
        demand: NOTHING,
      });
    },
  };
}

export function referencesInValue(file: HclFile, value: Expression, demand: Demand, argument: string): Reference[] {
  const found: Reference[] = [];
  trace(value, demand, tracerInto(found, file, argument, undefined));
  return found;
}

function itemsOf(list: Expression): readonly Expression[] {
  const value = unwrap(list);
  if (value.kind === 'object') return value.entries.map((entry) => entry.value);
  return value.kind === 'tuple' ? value.items : [value];
}

/** Reads an argument that holds bare addresses, such as `depends_on` or `provider`. */
function readAddresses(
  found: Reference[],
  file: HclFile,
  list: Attribute,
  kind: 'order' | 'trigger' | 'provider',
  tracer: Tracer,
): void {
  for (const item of itemsOf(list.value)) {
    const names = segmentsOf(item).map(({ name }) => name);
    const address = kind === 'provider' ? ['provider', ...names].join('.') : addressIn(names)?.address;
    const mention = { subject: subjectOf(address ?? ''), file, span: item, argument: list.name, demand: NOTHING };
    if (address) found.push(kind === 'order' ? { ...mention, address, kind, list } : { ...mention, address, kind });
    // OpenTofu picks a provider's instance by a key, which may read anything.
    if (unquote(item) === item) traceKeys(item, tracer);
  }
}

function traceKeys(address: Expression, tracer: Tracer): void {
  if (address.kind !== 'traversal') return;
  for (const step of address.steps) if (step.kind === 'index') trace(step.key, ALL, tracer);
}

function readAttribute(
  found: Reference[],
  file: HclFile,
  parent: string,
  attribute: Attribute,
  scope: Binding | undefined,
  top: boolean,
): void {
  const { name, value } = attribute;
  const tracer = tracerInto(found, file, name, scope);
  if (top && name === 'depends_on') readAddresses(found, file, attribute, 'order', tracer);
  else if (top && name === (parent === 'module' ? 'providers' : 'provider') && parent !== 'provider') {
    readAddresses(found, file, attribute, 'provider', tracer);
  } else if (parent === 'lifecycle' && name === 'replace_triggered_by')
    readAddresses(found, file, attribute, 'trigger', tracer);
  else if (parent === 'import' && name === 'to') traceKeys(value, tracer);
  else if (!NOT_VALUES.has(`${parent}.${name}`)) trace(value, ALL, tracer);
}

/** What a loop's body asked of `each.value` is asked of every element of `for_each`. */
function traceCollection(
  found: Reference[],
  file: HclFile,
  { value, name }: Attribute,
  iterator: Binding,
  scope: Binding | undefined,
): void {
  const element = ofField(iterator.demand, 'value') ?? NOTHING;
  trace(value, ofEach(element), tracerInto(found, file, name, scope));
}

function readBlock(found: Reference[], file: HclFile, parent: string, block: Block, scope: Binding | undefined): void {
  const { type, body } = block;
  const collection = type === 'dynamic' ? attributeOf(body, 'for_each') : undefined;
  if (!collection) {
    const scopedData = parent === 'check' && type === 'data';
    for (const attribute of body.attributes) readAttribute(found, file, type, attribute, scope, scopedData);
    for (const inner of body.blocks) readBlock(found, file, type, inner, scope);
    return;
  }
  const named = attributeOf(body, 'iterator');
  const iterator = bind((named ? segmentsOf(named.value)[0]?.name : block.labels[0]) ?? '', scope);
  const labels = attributeOf(body, 'labels');
  if (labels) readAttribute(found, file, type, labels, iterator, false);
  for (const content of blocksOf(body, 'content')) readBlock(found, file, type, content, iterator);
  traceCollection(found, file, collection, iterator, scope);
}

/** Everything that a top-level block of the given type refers to. */
export function referencesInBody(type: string, { attributes, blocks }: EffectiveBody): Reference[] {
  const found: Reference[] = [];
  const each = bind('each', undefined);
  const collection = attributes.find(({ attribute }) => attribute.name === 'for_each');
  for (const part of attributes)
    if (part !== collection) readAttribute(found, part.file, type, part.attribute, each, true);
  for (const { file, block } of blocks) readBlock(found, file, type, block, each);
  if (collection) traceCollection(found, collection.file, collection.attribute, each, undefined);
  return found;
}
