// A security group lists the rules that other resources manage, and a role their policies. The engine
// reports the list as drift at the first refresh after such a resource is applied, though nobody touched it.

import { getOrCreate } from '../../base/collections.js';
import { type JsonObject, listOrEmpty, objectOrEmpty, stringsIn } from '../../terraform/state/values.js';
import type { RefreshedResource, ResourceChange } from './engine-plan.js';

/** `[the owner's type, its name or id, the field that lists the entries, the entries]` */
type Contribution = readonly [string, unknown, unknown, readonly string[]];

const PROTOCOLS: Readonly<Record<string, string>> = { all: '-1', 1: 'icmp', 6: 'tcp', 17: 'udp', 58: 'icmpv6' };

/** One entry for each source that a rule lets in or out, as AWS merges rules that share their ports. */
function ruleEntries(rule: JsonObject, group: unknown): string[] {
  const written = String(rule.protocol ?? rule.ip_protocol).toLowerCase();
  const protocol = PROTOCOLS[written] ?? written;
  const ports = protocol === '-1' ? '' : `${rule.from_port ?? 0}-${rule.to_port ?? 0}`;
  const lists = [rule.cidr_blocks, rule.ipv6_cidr_blocks, rule.prefix_list_ids, rule.security_groups];
  const singles = [rule.cidr_ipv4, rule.cidr_ipv6, rule.prefix_list_id, rule.self ? group : undefined];
  const groups = [rule.source_security_group_id, rule.referenced_security_group_id];
  const sources = stringsIn([...lists.flat(), ...singles, ...groups]).filter(Boolean);
  return sources.map((source) => `${protocol} ${ports} ${source}`);
}

function contributionsOf({ type, values = {} }: RefreshedResource): Contribution[] {
  const group = values.security_group_id;
  switch (type) {
    case 'aws_security_group_rule':
      return [['aws_security_group', group, values.type, ruleEntries(values, group)]];
    case 'aws_vpc_security_group_ingress_rule':
      return [['aws_security_group', group, 'ingress', ruleEntries(values, group)]];
    case 'aws_vpc_security_group_egress_rule':
      return [['aws_security_group', group, 'egress', ruleEntries(values, group)]];
    case 'aws_network_acl_rule':
      return [
        ['aws_network_acl', values.network_acl_id, values.egress ? 'egress' : 'ingress', [`${values.rule_number}`]],
      ];
    case 'aws_iam_role_policy':
      return [['aws_iam_role', values.role, 'inline_policy', [`${values.name}`]]];
    case 'aws_iam_role_policy_attachment':
      return [['aws_iam_role', values.role, 'managed_policy_arns', [`${values.policy_arn}`]]];
    case 'aws_iam_policy_attachment':
      return stringsIn(values.roles).map((role) => [
        'aws_iam_role',
        role,
        'managed_policy_arns',
        [`${values.policy_arn}`],
      ]);
    case 'azurerm_network_security_rule':
      return [
        ['azurerm_network_security_group', values.network_security_group_name, 'security_rule', [`${values.name}`]],
      ];
    default:
      return [];
  }
}

function entriesOf(type: string, owner: JsonObject, item: unknown): string[] {
  if (typeof item === 'string') return [item];
  const fields = objectOrEmpty(item);
  return type === 'aws_security_group' ? ruleEntries(fields, owner.id) : [`${fields.rule_no ?? fields.name}`];
}

/** Tells whether all that is new in a drifted list is managed by other resources of the same state. */
export function managedElsewhere(
  resources: readonly RefreshedResource[],
): (drift: ResourceChange, field: string) => boolean {
  const managed = new Map<string, Set<string>>();
  for (const resource of resources.filter(({ mode }) => mode === 'managed')) {
    for (const [type, owner, field, entries] of contributionsOf(resource)) {
      const known = getOrCreate(managed, `${type} ${owner} ${field}`, () => new Set<string>());
      for (const entry of entries) known.add(entry);
    }
  }
  return ({ type, change }, field) => {
    const [before, after] = [objectOrEmpty(change.before), objectOrEmpty(change.after)];
    const known = managed.get(`${type} ${after.id} ${field}`) ?? managed.get(`${type} ${after.name} ${field}`);
    if (!known) return false;
    const unmanaged = (owner: JsonObject): string[] =>
      listOrEmpty(owner[field]).flatMap((item) => {
        const entries = entriesOf(type, owner, item).filter((entry) => !known.has(entry));
        // A policy may change and keep its name.
        return entries.map((entry) => (type === 'aws_security_group' ? entry : JSON.stringify(item)));
      });
    const old = new Set(unmanaged(before));
    return unmanaged(after).every((entry) => old.has(entry));
  };
}
