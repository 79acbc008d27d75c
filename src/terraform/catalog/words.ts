import type { Category, Classification } from './model.js';

type Strength = 'strong' | 'vague' | 'weak';

/**
 * A strong word names what a category is about. A vague one does so only when no strong word is near:
 * `db_instance` is a database. A weak word only leans.
 */
const VOCABULARY: Readonly<Record<Category, Partial<Record<Strength, string>>>> = {
  network: {
    strong: 'vpc vnet vcn net network networking subnet subnetwork vswitch vlan vpn nat igw router peering transit',
    weak: 'firewall secgroup sg nsg acl route routing gateway ip eip floatingip cidr endpoint',
  },
  database: {
    strong: `db database rds aurora sql mssql postgres postgresql pg mysql mariadb mongo mongodb mongodbatlas redis
      valkey memcached elasticache memorystore cache dynamodb cosmosdb cassandra elasticsearch opensearch redshift
      bigquery spanner snowflake clickhouse cockroach warehouse datastore`,
    weak: 'table replica schema data',
  },
  compute: {
    strong: `app application web api frontend backend worker compute vm ec2 ecs eks aks gke k8s kubernetes fargate
      lambda function droplet container asg autoscaling bastion workload`,
    vague: 'instance server service svc cluster machine node host job task deployment',
    weak: 'image registry ecr keypair pool volume',
  },
  ingress: { weak: 'lb alb nlb elb loadbalancer balancer listener ingress cdn cloudfront frontdoor appgateway' },
  monitoring: {
    strong: `alarm alert alerting mon monitor monitoring dashboard observability uptime slo oncall pager prometheus grafana
      datadog pagerduty newrelic loki`,
    weak: 'log logging metric trace cloudwatch notification probe healthcheck',
  },
  security: { strong: 'kms vault iam', weak: 'security secret password key cert certificate acm role policy waf' },
  dns: { strong: 'dns route53', weak: 'zone record domain' },
  storage: { strong: 'bucket s3 gcs storage efs nfs', weak: 'backup blob' },
  messaging: { strong: 'queue sqs sns pubsub kafka rabbitmq broker messaging servicebus', weak: 'topic stream event' },
};

const MEANINGS: ReadonlyMap<string, { category: string; strength: string }> = new Map(
  Object.entries(VOCABULARY).flatMap(([category, lists]) =>
    Object.entries(lists).flatMap(([strength, words]) =>
      words.split(/\s+/).map((word) => [word, { category, strength }]),
    ),
  ),
);

/** `orderDb_2` and `order-db` both give `order` and `db`. */
export function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter((word) => /[a-z]/.test(word));
}

/** What the words of a type, name or source suggest. An alarm on anything is an alarm; otherwise the last word leads. */
export function classifyWords(name: string): Classification | undefined {
  const meanings = wordsOf(name.replace(/security[_-]?group/gi, '_sg_')).flatMap(
    (word) => MEANINGS.get(word) ?? MEANINGS.get(word.replace(/(s|\d+)$/, '')) ?? [],
  );
  const found =
    meanings.find(({ category, strength }) => category === 'monitoring' && strength === 'strong') ??
    meanings.findLast(({ strength }) => strength === 'strong') ??
    meanings.findLast(({ strength }) => strength !== 'strong');
  return found && { role: found.strength === 'weak' ? 'leaning' : 'anchor', category: found.category, guessed: true };
}
