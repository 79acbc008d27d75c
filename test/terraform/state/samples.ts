import { formatModule } from '../../../src/terraform/address/address.js';
import { parseAddress } from '../../../src/terraform/address/parse.js';

/** A version 4 entry. Each of `instances` is laid over a minimal instance. */
export function resource(address: string, ...instances: object[]) {
  const {
    module,
    resource: { mode, type, name },
  } = parseAddress(address);
  return {
    ...(module.length > 0 ? { module: formatModule(module) } : {}),
    mode,
    type,
    name,
    provider: `provider["registry.terraform.io/hashicorp/${type.split('_')[0]}"]`,
    instances: (instances.length > 0 ? instances : [{}]).map((instance) => ({
      schema_version: 0,
      attributes: {},
      ...instance,
    })),
  };
}

export function stateText(resources: object[], more: object = {}): string {
  const head = { version: 4, terraform_version: '1.5.0', serial: 7, lineage: 'sample', outputs: {} };
  return JSON.stringify({ ...head, resources, ...more }, null, 2);
}

export const FENCE = {
  ...resource('terraform_data.this_state_was_split'),
  provider: 'provider["terraform.io/builtin/terraform"].see_the_new_roots_do_not_apply_here',
};
