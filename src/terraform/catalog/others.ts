import type { ProviderCatalog } from './model.js';

export const KUBERNETES: ProviderCatalog = {
  prefixes: ['kubernetes_'],
  anchors: { compute: 'deployment* stateful_set* daemon*set* job* cron_job* pod pod_v1 replication_controller*' },
  leanings: { compute: '*' },
  attachments: [
    ['horizontal_pod_autoscaler* pod_disruption_budget*', 'deployment* stateful_set*'],
    ['role_binding* cluster_role_binding*', 'role role_v1 cluster_role cluster_role_v1'],
    ['limit_range* resource_quota*', 'namespace*'],
  ],
};

/** A chart may install anything, so a release's name may still send it to another category. */
export const CHARTS: ProviderCatalog = {
  prefixes: ['helm_', 'kubectl_', 'kustomization_', 'argocd_', 'flux_'],
  anchors: { compute: 'release' },
  leanings: { compute: '*' },
};

export const DATADOG: ProviderCatalog = {
  prefixes: ['datadog_'],
  anchors: { monitoring: 'monitor monitor_json dashboard* service_level_objective synthetics_test' },
  leanings: { monitoring: '*' },
  attachments: [['downtime*', 'monitor']],
};

export const GRAFANA: ProviderCatalog = {
  prefixes: ['grafana_'],
  anchors: {
    monitoring: `dashboard folder rule_group contact_point notification_policy slo data_source cloud_stack
      synthetic_monitoring_check oncall_schedule`,
  },
  leanings: { monitoring: '*' },
};

export const PAGERDUTY: ProviderCatalog = {
  prefixes: ['pagerduty_'],
  anchors: { monitoring: 'service business_service escalation_policy schedule team user event_orchestration' },
  leanings: { monitoring: '*' },
};

export const NEW_RELIC: ProviderCatalog = {
  prefixes: ['newrelic_'],
  anchors: { monitoring: 'alert_policy one_dashboard* synthetics_*monitor service_level workflow workload' },
  leanings: { monitoring: '*' },
  attachments: [['*alert_condition alert_policy_channel', 'alert_policy']],
};

export const OTHER_MONITORING: ProviderCatalog = {
  prefixes: ['opsgenie_', 'sentry_', 'honeycombio_', 'signalfx_', 'sumologic_', 'pingdom_', 'statuscake_', 'checkly_'],
  anchors: { monitoring: '*' },
};

/** Providers that manage no infrastructure. Only a unit's name can tell what it is for. */
export const UTILITIES: ProviderCatalog = {
  prefixes: ['terraform_', 'null_', 'random_', 'tls_', 'time_', 'local_', 'archive_', 'template_', 'azapi_'],
  free: '*',
};
