import type { InstanceKey, ResourceAddress } from '../address/address.js';

/** One step into a value: an object's attribute, or a key of a map or list. */
export type PathStep = { readonly attribute: string } | { readonly index: string | number };

export interface ProviderReference {
  /** `namespace/type` in lower case, with no host: `hashicorp/aws`. Old states give `-/aws`. */
  readonly source: string;
  readonly alias: string | undefined;
  /** False when the provider block sits inside a child module. */
  readonly configuredInRoot: boolean;
}

export interface StateInstance {
  readonly key: InstanceKey;
  readonly tainted: boolean;
  /** A deposed object shares its key with the current one. */
  readonly deposed: boolean;
  readonly sensitivePaths: readonly (readonly PathStep[])[];
  /**
   * Parsed on each call, so that a large state is never held twice. Numbers may be rounded: use the
   * result for analysis only, and never show or write it. Values of dynamic type keep their
   * `{ value, type }` wrapper.
   */
  attributes(): Readonly<Record<string, unknown>>;
  identity(): Readonly<Record<string, unknown>> | undefined;
}

export interface StateResource {
  readonly address: ResourceAddress;
  readonly provider: ProviderReference;
  readonly instances: readonly StateInstance[];
  /** Keyless absolute addresses, over all instances. They are transitive, may dangle, and in old states may name a module. */
  readonly dependencies: readonly string[];
}

export interface StateOutput {
  readonly name: string;
  readonly sensitive: boolean;
  value(): unknown;
}

export interface State {
  /** Only `v4` can be carved. */
  readonly form: 'v4' | 'v3' | 'show-json';
  readonly lineage: string | undefined;
  readonly serial: number | undefined;
  readonly engineVersion: string | undefined;
  /** The engine that the provider addresses point to, when they tell. */
  readonly writtenBy: 'terraform' | 'tofu' | undefined;
  /** As UTF-8 with no white space between tokens, so that it is the same however the file was saved. */
  readonly byteLength: number;
  /** Each has at least one instance. */
  readonly resources: readonly StateResource[];
  readonly outputs: readonly StateOutput[];
}
