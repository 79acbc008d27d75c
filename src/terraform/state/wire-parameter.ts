import type { PathStep, StateInstance, StateResource } from './model.js';
import type { JsonObject } from './values.js';

/** The blocks by which `--wiring ssm` publishes and reads a value have this type, and a name that starts so. */
export const WIRE_PARAMETER = { type: 'aws_ssm_parameter', prefix: 'statesplit_' } as const;

/** The file that publishes them from the monolith. */
export const EXPORTS_FILE = 'statesplit-exports.tf';

export function isWireParameter(unit: string): boolean {
  return unit.startsWith(`${WIRE_PARAMETER.type}.${WIRE_PARAMETER.prefix}`);
}

/** The marks that stand for a secret. The provider marks every parameter's value, but a wire's type says which is one. */
export function secretPaths(
  { address }: StateResource,
  instance: StateInstance,
  attributes: JsonObject,
): readonly (readonly PathStep[])[] {
  const isPlain = attributes.type === 'String' && isWireParameter(`${address.type}.${address.name}`);
  return isPlain ? [] : instance.sensitivePaths;
}
