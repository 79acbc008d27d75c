import type { Migration } from './model.js';

/** The oldest release that the scripts accept. */
export function oldestEngine({ engine, components }: Migration): { name: string; version: string } {
  if (engine.kind === 'tofu') return { name: 'OpenTofu', version: '1.6' };
  // A kept root declares a `terraform_data`.
  return { name: 'Terraform', version: components.some(({ keep }) => keep) ? '1.4' : '1.3' };
}
