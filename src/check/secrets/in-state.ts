import { secretAttributes } from '../../terraform/secrets/known-attributes.js';
import { SecretScanner, type SecretSpot } from '../../terraform/secrets/scanner.js';
import type { State, StateInstance, StateResource } from '../../terraform/state/model.js';
import { isBlank } from '../../terraform/state/value-path.js';
import { type JsonObject, objectOrEmpty, unwrapDynamic, valueAt } from '../../terraform/state/values.js';
import { secretPaths } from '../../terraform/state/wire-parameter.js';

export interface InstanceSecrets {
  readonly resource: StateResource;
  readonly instance: StateInstance;
  readonly spots: readonly SecretSpot[];
}

export interface OutputSecrets {
  readonly name: string;
  readonly sensitive: boolean;
  readonly spots: readonly SecretSpot[];
}

/** Where a state holds secrets. The values themselves are not kept. */
export interface StateSecrets {
  readonly instances: readonly InstanceSecrets[];
  readonly outputs: readonly OutputSecrets[];
}

const MARKED = 'marked sensitive';

export function isRemoteState({ address }: StateResource): boolean {
  return address.mode === 'data' && address.type === 'terraform_remote_state';
}

/** `producers` are states that this one may read: remote state drops their outputs' sensitive marks. */
export function secretsInState(state: State, producers: readonly State[] = []): StateSecrets {
  const scanner = new SecretScanner();
  const instances: InstanceSecrets[] = [];
  // Dependencies are transitive, so in this order a secret's source comes before its copies.
  for (const resource of state.resources.toSorted((a, b) => a.dependencies.length - b.dependencies.length)) {
    for (const instance of resource.instances) {
      const attributes = instance.attributes();
      const spots = isRemoteState(resource)
        ? remoteStateSpots(attributes, producers, scanner)
        : instanceSpots(resource, instance, attributes, scanner);
      if (spots.length > 0) instances.push({ resource, instance, spots: outermost(spots) });
    }
  }
  const outputs = state.outputs.flatMap((output): OutputSecrets[] => {
    const { name, sensitive } = output;
    const spots = sensitive ? [{ path: [name], why: MARKED }] : scanner.scan({ [name]: output.value() });
    return spots.length > 0 && !isBlank(output.value()) ? [{ name, sensitive, spots }] : [];
  });
  return { instances, outputs };
}

function instanceSpots(
  resource: StateResource,
  instance: StateInstance,
  attributes: JsonObject,
  scanner: SecretScanner,
): SecretSpot[] {
  const spots: SecretSpot[] = [];
  for (const steps of secretPaths(resource, instance, attributes)) {
    // Engines also mark every attribute that the provider calls sensitive, set or not.
    if (isBlank(valueAt(attributes, steps))) continue;
    spots.push({ path: steps.map((step) => ('attribute' in step ? step.attribute : step.index)), why: MARKED });
  }
  const found = scanner.scan(attributes);
  for (const name of secretAttributes(resource.address.type, attributes)) {
    if (isBlank(attributes[name])) continue;
    spots.push({ path: [name], why: 'a known secret attribute' });
    scanner.remember(attributes[name]);
  }
  return spots.length === 0 ? found : [...spots, ...found];
}

function remoteStateSpots(attributes: JsonObject, producers: readonly State[], scanner: SecretScanner): SecretSpot[] {
  const copies = objectOrEmpty(unwrapDynamic(attributes.outputs));
  const lostMarks = producers
    .flatMap((producer) => producer.outputs)
    .filter((output) => output.sensitive && Object.hasOwn(copies, output.name) && !isBlank(copies[output.name]))
    .map(({ name }) => ({ path: ['outputs', name], why: 'sensitive in the state it comes from' }));
  // With the marks gone, even the keys within an output may be secret: the path stops at the output.
  const found = scanner.scan(attributes).map(({ path, why }) => ({ path: path.slice(0, 2), why }));
  return [...lostMarks, ...found];
}

/** Drops a spot that an earlier one covers: below a sensitive mark, even the keys must not be shown. */
function outermost(spots: readonly SecretSpot[]): readonly SecretSpot[] {
  const seen = new Set<string>();
  return spots.filter(({ path }) => {
    const prefixes = [...path.keys(), path.length].map((length) => path.slice(0, length).join('\0'));
    if (prefixes.some((prefix) => seen.has(prefix))) return false;
    seen.add(path.join('\0'));
    return true;
  });
}
