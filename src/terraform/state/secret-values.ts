import { soundsSecret } from '../../base/secret-names.js';
import type { StateInstance, StateResource } from './model.js';
import { forEachString, type JsonObject, valueAt } from './values.js';
import { secretPaths } from './wire-parameter.js';

/** The strings of an instance that must not be shown, by the state's marks or the attribute's name. */
export function secretValues(resource: StateResource, instance: StateInstance, attributes: JsonObject): string[] {
  const secrets = new Set<string>();
  const add = (text: string): unknown => text !== '' && secrets.add(text);
  for (const path of secretPaths(resource, instance, attributes)) forEachString(valueAt(attributes, path), add);
  for (const name in attributes) {
    const value = attributes[name];
    if (typeof value === 'string' && soundsSecret(name)) add(value);
  }
  if (resource.address.type === 'random_password') forEachString(attributes.result, add);
  return [...secrets];
}
