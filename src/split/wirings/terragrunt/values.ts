import type { RawOutput } from '../../../terraform/state/write.js';
import type { WireInput } from '../../roots/connections.js';

export interface InputValue extends WireInput {
  /** The output as JSON; absent when its root has none of that name. */
  readonly value: string | undefined;
}

/** `published` holds the outputs of each root. */
export function valuesOf(
  inputs: readonly WireInput[],
  published: ReadonlyMap<string, readonly RawOutput[]>,
): InputValue[] {
  const values = new Map<string, string>();
  for (const [component, outputs] of published)
    for (const { name, value } of outputs) values.set(`${component}/${name}`, value);
  return inputs.map((input) => ({ ...input, value: values.get(`${input.component}/${input.output}`) }));
}

/** A `.tfvars.json` file that gives a root what Terragrunt would. */
export function printValues(inputs: readonly InputValue[]): string {
  const members = inputs.flatMap(({ variable, json, value }) =>
    value === undefined ? [] : `${JSON.stringify(variable)}: ${json ? JSON.stringify(value) : value}`,
  );
  return `{${members.join(',\n')}}`;
}
