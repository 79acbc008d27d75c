import type { ImportCatalog } from './import-ids-model.js';

const AZURE: ImportCatalog = {
  prefix: 'azurerm_',
  // This provider stores the very id that it imports by.
  ids: { '{id}': '*' },
  unimportable: 'virtual_machine_run_command storage_share_file',
  unread: [
    [
      '*',
      'admin_password administrator_password administrator_login_password custom_data skip_service_principal_aad_check',
    ],
    ['*', 'shared_key create_mode zip_deploy_file'],
    ['vpn_gateway_connection', 'vpn_link.shared_key'],
    ['key_vault_certificate', 'certificate'],
    ['storage_blob', 'source source_content'],
    ['kubernetes_cluster', 'service_principal'],
  ],
  replacedFor: [
    ['container_group', 'container.secure_environment_variables init_container.secure_environment_variables'],
  ],
};

const AZURE_AD: ImportCatalog = {
  prefix: 'azuread_',
  ids: { '{id}': 'application application_registration service_principal group group_member user' },
  unimportable: 'application_password service_principal_password invitation',
  unread: [['user', 'password']],
};

const GOOGLE: ImportCatalog = {
  prefix: 'google_',
  ids: {
    '{id}': `compute_* container_cluster container_node_pool dns_* pubsub_* kms_key_ring kms_crypto_key secret_manager_*
      bigquery_dataset bigquery_table bigquery_routine sql_database redis_* spanner_* filestore_* artifact_registry_repository
      cloud_run_* cloudfunctions* cloud_scheduler_job cloud_tasks_queue cloudbuild_* vpc_access_connector monitoring_*
      logging_metric logging_*_sink service_account project_service project_iam_custom_role folder iam_workload_identity_*
      storage_notification certificate_manager_* eventarc_trigger`,
    '{project_id}': 'project',
    '{project}/{name}': 'storage_bucket sql_database_instance',
    '{project}/{instance}[/{host}]/{name}': 'sql_user',
    '{network}:{service}': 'service_networking_connection',
    '{id:before:role} {role} {member}[ {condition.0.title}]': '*_iam_member',
    '{id:before:role} {role}[ {condition.0.title}]': '*_iam_binding',
    '{project|folder|org_id} {service}': '*_iam_audit_config',
  },
  unimportable: `service_account_key sql_ssl_cert storage_hmac_key storage_bucket_object storage_*acl kms_secret_ciphertext
    bigquery_dataset_access bigtable_gc_policy compute_*_signed_url_key compute_instance_from_* compute_attached_disk
    compute_network_peering compute_disk_async_replication container_registry dataproc_cluster dataproc_job
    dataflow_flex_template_job endpoints_service *_service_identity project_default_service_accounts
    project_iam_member_remove workflows_workflow`,
  unread: [
    // Of the labels and annotations, the provider reads only those that the state already names.
    ['*', 'force_destroy labels annotations resource_labels metadata.labels metadata.annotations'],
    // These two exist only in the state, and an import gives them their defaults.
    ['*', 'deletion_policy=DELETE'],
    ['project', 'deletion_policy=PREVENT'],
    [
      `active_directory_domain alloydb_cluster bigquery_table cloud_run_v2_* compute_storage_pool container_cluster folder
      oracle_database_* privateca_certificate_authority spanner_database sql_database_instance`,
      'deletion_protection=true',
    ],
    ['secret_manager_* dataproc_metastore_federation', 'deletion_protection'],
    ['sql_user', 'password password_wo_version'],
    ['sql_database_instance', 'root_password'],
    ['container_cluster', 'remove_default_node_pool min_master_version'],
    ['compute_instance', 'metadata_startup_script allow_stopping_for_update'],
    ['compute_ssl_certificate compute_region_ssl_certificate', 'private_key'],
    ['compute_vpn_tunnel', 'shared_secret'],
    ['project_service', 'disable_on_destroy! disable_dependent_services'],
  ],
};

const KUBERNETES: ImportCatalog = {
  prefix: 'kubernetes_',
  ids: {
    '{id}': '*',
    'apiVersion={manifest.apiVersion},kind={manifest.kind}[,namespace={manifest.metadata.namespace}],name={manifest.metadata.name}':
      'manifest',
  },
  unimportable:
    'labels annotations env node_taint *_v1_data token_request* certificate_signing_request* job job_v1 default_service_account*',
  unread: [
    ['manifest', 'manifest'],
    [
      'deployment* stateful_set* daemon* service service_v1 secret secret_v1',
      'wait_for_rollout! wait_for_load_balancer! wait_for_service_account_token!',
    ],
  ],
};

const HELM: ImportCatalog = {
  prefix: 'helm_',
  ids: { '{namespace}/{name}': 'release' },
  unimportable: '',
  unread: [['release', 'repository values set set_list set_sensitive']],
};

const RANDOM: ImportCatalog = {
  prefix: 'random_',
  ids: { '[{prefix},]{id}': 'id', '{result},{min},{max}[,{seed}]': 'integer', '{id}': 'uuid' },
  // The id of a password, a string or bytes is the value itself.
  unimportable: '*',
  unread: [],
  replacedFor: [['*', 'keepers']],
};

/** Their objects exist only in the state. */
const STATE_ONLY = ['terraform_', 'null_', 'tls_', 'local_', 'time_', 'archive_', 'template_', 'cloudinit_'].map(
  (prefix): ImportCatalog => ({ prefix, ids: {}, unimportable: '*', unread: [] }),
);

export const OTHER_IMPORTS: readonly ImportCatalog[] = [
  AZURE,
  AZURE_AD,
  GOOGLE,
  KUBERNETES,
  HELM,
  RANDOM,
  ...STATE_ONLY,
];
