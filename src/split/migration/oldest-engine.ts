import type { Migration } from './model.js';

/** The oldest release that the scripts accept. */
export function oldestEngine({ engine, monolith, components }: Migration): { name: string; version: string } {
  if (engine.kind === 'tofu') return { name: 'OpenTofu', version: '1.6' };
  // The fence is a `terraform_data`. A kept root declares it, and a push through a `cloud` block decodes it.
  const needsType = components.some(({ keep }) => keep) || monolith.backendType === 'cloud';
  return { name: 'Terraform', version: needsType ? '1.4' : '1.3' };
}
