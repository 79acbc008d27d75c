// What a provider adds to the arguments: ids, and the many defaults that make an instance about 2 kB.
const ACCOUNT = '123456789012';
const DEFAULTS =
  `allow_version_upgrade apply_immediately availability_zone_id backup_window created_at deletion_protection
  description dns_suffix enable_ipv6 force_destroy log_level maintenance_window max_retries monitoring_interval
  name_prefix network_type outpost_arn path placement_group propagate_tags revision skip_destroy status timeouts
  version`.split(/\s+/);
const VALUES = [null, '', false, true, 0, 300, [], 'ENABLED', 'use1-az6', '2024-05-17T09:41:07Z'];

export function computedAttributes(type, given, random) {
  const hex = (length) => Array.from({ length }, () => random.below(16).toString(16)).join('');
  if (type === 'random_password') return { id: 'none', result: hex(32), special: true, upper: true, keepers: null };
  const [, service, ...rest] = type.split('_');
  const id = `${rest.at(-1) ?? service}-${hex(17)}`;
  return {
    ...Object.fromEntries(DEFAULTS.map((name, at) => [name, VALUES[(at + type.length) % VALUES.length]])),
    id,
    arn: `arn:aws:${service}:us-east-1:${ACCOUNT}:${rest.join('-') || service}/${id}`,
    ...(/db_instance|_lb$/.test(type) && { endpoint: `${id}.us-east-1.example.com` }),
    owner_id: ACCOUNT,
    region: 'us-east-1',
    tags_all: { ManagedBy: 'terraform', ...given.tags },
  };
}
