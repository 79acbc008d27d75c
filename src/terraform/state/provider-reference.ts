import type { ProviderReference, State } from './model.js';

const QUALIFIED = /(^|\.)provider\["([^"]*)"\](?:\.([^.[]+))?/;
const LEGACY = /^((?:module\.[^.]+\.)*)(?:provider\.)?([^.]*)(?:\.([^.]+))?/;

/** Reads every spelling that engines have stored. With none, the resource type implies the provider. */
export function parseProviderReference(text: string, resourceType: string): ProviderReference {
  const qualified = QUALIFIED.exec(text);
  if (qualified || text.includes('/')) {
    const source = (qualified?.[2] ?? text).toLowerCase().split('/').slice(-2).join('/');
    return { source, alias: qualified?.[3], configuredInRoot: !qualified?.[1] };
  }
  const [, module, type, alias] = LEGACY.exec(text) ?? [];
  return {
    source: `-/${(type || resourceType.split('_', 1)[0] || '').toLowerCase()}`,
    alias,
    configuredInRoot: !module,
  };
}

/** Each engine files providers under its own registry. OpenTofu can be told to use Terraform's, so its own wins. */
export function engineOfProviders(references: readonly string[]): State['writtenBy'] {
  if (references.some((text) => text.includes('registry.opentofu.org/'))) return 'tofu';
  return references.some((text) => text.includes('registry.terraform.io/')) ? 'terraform' : undefined;
}
