import type { ProviderCatalog } from './model.js';

export const GOOGLE: ProviderCatalog = {
  prefixes: ['google_'],
  anchors: {
    network: `compute_network compute_subnetwork compute_router compute_route compute_vpn_* compute_ha_vpn_gateway
      compute_external_vpn_gateway compute_interconnect* compute_shared_vpc_* vpc_access_connector
      service_networking_connection network_connectivity_*`,
    database: `sql_database_instance alloydb_cluster spanner_instance bigtable_instance firestore_database
      redis_instance redis_cluster memcache_instance memorystore_instance bigquery_dataset`,
    compute: `compute_instance compute_instance_from_* compute_*instance_group_manager container_cluster
      container_node_pool cloud_run_service cloud_run_v2_service cloud_run_v2_job cloud_run_v2_worker_pool
      cloudfunctions_function cloudfunctions2_function app_engine_*_app_version dataproc_cluster dataflow_*job
      composer_environment workflows_workflow vertex_ai_endpoint workbench_instance notebooks_instance`,
    monitoring: `monitoring_alert_policy monitoring_dashboard monitoring_uptime_check_config monitoring_slo`,
    security: 'kms_key_ring iam_workload_identity_pool privateca_ca_pool access_context_manager_* scc_*',
    dns: 'dns_managed_zone',
    storage: 'storage_bucket filestore_instance netapp_storage_pool',
    messaging: 'pubsub_topic pubsub_lite_topic cloud_tasks_queue managed_kafka_cluster',
  },
  leanings: {
    network: `compute_firewall* compute_address compute_global_address compute_network_* compute_service_attachment
      network_security_* network_services_*`,
    database: 'sql_* alloydb_* spanner_* bigtable_* firestore_* datastore_* bigquery_* datastream_*',
    compute: `compute_* container_* gke_* cloud_run_* app_engine_* cloud_scheduler_job cloudbuild* clouddeploy_*
      artifact_registry_* eventarc_* dataproc_* vertex_ai_*`,
    ingress: `compute_*forwarding_rule compute_*target_*_proxy compute_*url_map compute_*backend_service
      compute_backend_bucket compute_*network_endpoint_group compute_*ssl_certificate compute_*ssl_policy
      compute_*security_policy compute_target_pool api_gateway_* apigee_* endpoints_*`,
    monitoring: 'monitoring_* logging_* billing_budget',
    security: `*_iam_custom_role iam_* kms_* secret_manager_* privateca_* certificate_manager_*
      binary_authorization_* container_analysis_* iap_* org_policy_*`,
    dns: 'dns_*',
    storage: 'storage_* filestore_*',
    messaging: 'pubsub_*',
  },
  attachments: [
    ['compute_router_*', 'compute_router'],
    ['compute_network_peering*', 'compute_network'],
    ['compute_attached_disk', 'compute_instance'],
    ['compute_*autoscaler', 'compute_*instance_group_manager'],
    ['sql_database sql_user sql_ssl_cert', 'sql_database_instance'],
    ['alloydb_instance alloydb_user', 'alloydb_cluster'],
    ['spanner_database', 'spanner_instance'],
    ['bigtable_table bigtable_app_profile', 'bigtable_instance'],
    ['bigquery_table bigquery_routine bigquery_dataset_access', 'bigquery_dataset'],
    ['storage_bucket_object storage_*_acl storage_*_access_control storage_notification', 'storage_bucket'],
    ['kms_crypto_key', 'kms_key_ring'],
    ['secret_manager_secret_version', 'secret_manager_secret'],
    ['service_account_key', 'service_account'],
    ['project_iam_member project_iam_binding folder_iam_member organization_iam_member', 'service_account'],
    ['cloud_run_*service_iam_* cloud_run_domain_mapping', 'cloud_run_service cloud_run_v2_service'],
  ],
  identities: 'service_account',
  foundations: `project project_service project_service_identity project_default_service_accounts folder
    project_iam_audit_config project_iam_policy project_organization_policy billing_project_info
    resource_manager_lien compute_project_metadata* firebase_project app_engine_application`,
  // A grant joins a resource to an identity. It is free to go with either, and a cycle often decides which.
  free: '*_iam_member *_iam_binding *_iam_policy',
};
