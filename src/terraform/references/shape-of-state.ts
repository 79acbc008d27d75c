import { soundsSecret } from '../../base/secret-names.js';
import type { PathStep, StateInstance } from '../state/model.js';
import { asDynamic, unwrapDynamic } from '../state/values.js';
import { providerMarkedAttributes } from './sensitive-attributes.js';
import {
  asSensitiveAs,
  type Container,
  MARKED,
  PRESENT,
  type Shape,
  shapeOfValue,
  UNKNOWN,
  unmarked,
} from './shape.js';

/** `type` is the state's notation for the value's type, known only inside attributes of dynamic type. */
function withMark(shape: Shape, path: readonly PathStep[], type: unknown): Shape {
  const [step, ...rest] = path;
  if (!step) return asSensitiveAs(shape, MARKED);
  const [kind, members] = Array.isArray(type) ? type : [];
  const key = 'attribute' in step ? step.attribute : step.index;
  const guessed: Container = 'attribute' in step ? 'object' : typeof key === 'number' ? 'list' : 'map';
  const container = kind === 'tuple' || kind === 'object' ? kind : guessed;
  // A plain object with the keys `value` and `type` passes for a dynamic value, so the notation may be incomplete.
  const innerType = kind === 'tuple' || kind === 'object' ? members?.[key] : members;
  const inner = withMark(shape.keys.get(String(key)) ?? UNKNOWN, rest, innerType);
  return { ...shape, nullable: false, container, keys: new Map(shape.keys).set(String(key), inner) };
}

function sameKeys(a: Shape['keys'], b: Shape['keys']): boolean {
  if (a.size !== b.size) return false;
  for (const name of a.keys()) if (a.get(name) !== b.get(name)) return false;
  return true;
}

/**
 * The shape of one object in the state. Its keys are all of its attributes. Objects of one type mostly
 * have the same shape, and share it through `latestByType`.
 */
export function shapeOfInstance(type: string, instance: StateInstance, latestByType: Map<string, Shape>): Shape {
  const attributes = instance.attributes();
  const keys = new Map<string, Shape>();
  for (const name in attributes) {
    const value = unwrapDynamic(attributes[name]);
    const secret = typeof value === 'string' && value !== '' && soundsSecret(name);
    keys.set(name, secret ? { ...shapeOfValue(value), secret } : shapeOfValue(value));
  }
  const byProvider = providerMarkedAttributes(type).map((attribute): PathStep[] => [{ attribute }]);
  for (const [first, ...rest] of [...instance.sensitivePaths, ...byProvider]) {
    const name = first && 'attribute' in first ? first.attribute : '';
    const shape = keys.get(name);
    if (shape) keys.set(name, withMark(shape, rest, asDynamic(attributes[name])?.type));
  }
  // terraform_data copies its input to its output and drops the marks, but the secrets stay secrets.
  const input = type === 'terraform_data' ? keys.get('input') : undefined;
  if (input) keys.set('output', unmarked(input));
  const latest = latestByType.get(type);
  if (latest && sameKeys(latest.keys, keys)) return latest;
  const shape: Shape = { ...PRESENT, container: 'object', keys };
  latestByType.set(type, shape);
  return shape;
}
