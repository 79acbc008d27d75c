import type { ValuePath } from '../../terraform/state/value-path.js';

const GUARDS_ACCESS = new RegExp(
  [
    // Security groups and firewalls
    'security_group|secgroup|security_(rule|policy|list)|firewall|network_acl|network_policy|_waf|web_acl',
    // IAM, and what other providers call it
    '_iam(_|$)|_ram_(role|policy|user|group)|_cam_|^oci_identity_|^aws_(ssoadmin|identitystore|organizations_policy)',
    'role_(assignment|definition|binding)|^kubernetes_(cluster_)?role|^azuread_|^google_service_account|^vault_policy',
    // Policies and grants that sit on one resource
    '(bucket|queue|topic|key|secret|repository|access|vault|file_system)_policy|^aws_.*resource_policy',
    'public_access_block|bucket_acl|lambda_permission|kms_grant|eks_access_',
  ].join('|'),
);

const AUTOSCALED: ReadonlySet<unknown> = new Set(['desired_capacity', 'desired_size', 'desired_count']);

/** Counters and clocks that the provider keeps. They move with no one touching the object. */
const BOOKKEEPING: ReadonlySet<unknown> = new Set([
  'attachment_count',
  'etag',
  'generation',
  'latest_restorable_time',
  'resource_version',
]);

export function guardsAccess(type: string): boolean {
  return GUARDS_ACCESS.test(type);
}

export function isAutoscaled(path: ValuePath): boolean {
  return AUTOSCALED.has(path.at(-1)) && !String(path[0]).startsWith('tags');
}

export function isBookkeeping(path: ValuePath): boolean {
  return BOOKKEEPING.has(path.at(-1)) && !String(path[0]).startsWith('tags');
}
