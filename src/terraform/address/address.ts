import { hclString } from '../../base/quote.js';

export type InstanceKey = string | number | undefined;

export interface ModuleStep {
  readonly name: string;
  readonly key?: InstanceKey;
}

export type ResourceMode = 'managed' | 'data' | 'ephemeral';

/** A resource with all its instances, inside one module instance. */
export interface ResourceAddress {
  readonly module: readonly ModuleStep[];
  readonly mode: ResourceMode;
  readonly type: string;
  readonly name: string;
}

/** A module, a resource or one instance of either. */
export interface Address {
  readonly module: readonly ModuleStep[];
  readonly resource?: {
    readonly mode: ResourceMode;
    readonly type: string;
    readonly name: string;
    readonly key?: InstanceKey;
  };
}

export function formatKey(key: InstanceKey): string {
  if (key === undefined) return '';
  return `[${typeof key === 'number' ? key : hclString(key)}]`;
}

export function formatModule(module: readonly ModuleStep[]): string {
  return module.map((step) => `module.${step.name}${formatKey(step.key)}`).join('.');
}

/** As `state list` prints it. */
export function formatResource({ module, mode, type, name }: ResourceAddress, key?: InstanceKey): string {
  const prefix = module.length > 0 ? `${formatModule(module)}.` : '';
  return `${prefix}${mode === 'managed' ? '' : `${mode}.`}${type}.${name}${formatKey(key)}`;
}

export function formatAddress({ module, resource }: Address): string {
  return resource ? formatResource({ ...resource, module }, resource.key) : formatModule(module);
}

export function instanceAddress({ module, mode, type, name }: ResourceAddress, key?: InstanceKey): Address {
  return { module, resource: { mode, type, name, key } };
}

/** As a state's `dependencies` spell it. */
export function formatKeyless(address: ResourceAddress): string {
  if (address.module.every(({ key }) => key === undefined)) return formatResource(address);
  return formatResource({ ...address, module: address.module.map(({ name }) => ({ name })) });
}

/** The root-level resource or module call that holds this address. */
export function unitOf({ module, resource }: Address): string {
  const call = module[0];
  if (call) return `module.${call.name}`;
  return resource ? formatResource({ module, mode: resource.mode, type: resource.type, name: resource.name }) : '';
}
