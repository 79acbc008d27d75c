// The secrets themselves, for keeping them out of what is written or shown.
import type { State, StateInstance, StateResource } from '../state/model.js';
import { secretValues } from '../state/secret-values.js';
import type { ValuePath } from '../state/value-path.js';
import { forEachString, type JsonObject, valueAt } from '../state/values.js';
import { secretAttributes } from './known-attributes.js';
import { SecretScanner } from './scanner.js';

function stringsAt(values: JsonObject, paths: readonly ValuePath[]): string[] {
  const strings: string[] = [];
  for (const path of paths) {
    const steps = path.map((index) => ({ index }));
    forEachString(valueAt(values, steps), (text) => text !== '' && strings.push(text));
  }
  return strings;
}

/** Every string of one object that is marked, or that `check` would report. */
export function secretsOfInstance(
  resource: StateResource,
  instance: StateInstance,
  attributes: JsonObject,
  scanner: SecretScanner,
): string[] {
  const known = secretAttributes(resource.address.type, attributes).map((name) => [name]);
  const found = scanner.scan(attributes).map(({ path }) => path);
  return [...secretValues(resource, instance, attributes), ...stringsAt(attributes, [...known, ...found])];
}

export function secretsOfState({ resources, outputs }: State): Set<string> {
  const scanner = new SecretScanner();
  const inResources = resources.flatMap((resource) =>
    resource.instances.flatMap((instance) => secretsOfInstance(resource, instance, instance.attributes(), scanner)),
  );
  const inOutputs = outputs.flatMap((output) => {
    const values = { [output.name]: output.value() };
    return stringsAt(values, output.sensitive ? [[output.name]] : scanner.scan(values).map(({ path }) => path));
  });
  return new Set([...inResources, ...inOutputs]);
}
