import { subjectOf } from '../address/subject.js';

const KUBE_CONFIG = ['kube_config', 'kube_config_raw', 'kube_admin_config', 'kube_admin_config_raw'];
const AZURE_KEYS = [
  'primary_access_key',
  'secondary_access_key',
  'primary_connection_string',
  'secondary_connection_string',
];

/** Attributes that providers mark as sensitive. States written by older engines do not record these marks. */
const BY_TYPE: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    random_password: ['result', 'bcrypt_hash'],
    random_bytes: ['base64', 'hex'],
    tls_private_key: ['private_key_pem', 'private_key_openssh', 'private_key_pem_pkcs8'],
    tls_self_signed_cert: ['private_key_pem'],
    tls_cert_request: ['private_key_pem'],
    tls_locally_signed_cert: ['ca_private_key_pem'],
    local_sensitive_file: ['content', 'content_base64'],
    aws_db_instance: ['password'],
    aws_rds_cluster: ['master_password'],
    aws_docdb_cluster: ['master_password'],
    aws_redshift_cluster: ['master_password'],
    aws_elasticache_replication_group: ['auth_token'],
    aws_iam_access_key: ['secret', 'ses_smtp_password_v4'],
    aws_ssm_parameter: ['value'],
    aws_secretsmanager_secret_version: ['secret_string', 'secret_binary'],
    aws_cognito_user_pool_client: ['client_secret'],
    aws_eks_cluster_auth: ['token'],
    azurerm_key_vault_secret: ['value'],
    azurerm_kubernetes_cluster: KUBE_CONFIG,
    azurerm_storage_account: AZURE_KEYS,
    azurerm_redis_cache: AZURE_KEYS,
    azurerm_log_analytics_workspace: ['primary_shared_key', 'secondary_shared_key'],
    azurerm_application_insights: ['instrumentation_key', 'connection_string'],
    azurerm_cosmosdb_account: ['primary_key', 'secondary_key'],
    azuread_application_password: ['value'],
    azuread_service_principal_password: ['value'],
    google_sql_user: ['password'],
    google_service_account_key: ['private_key'],
    google_secret_manager_secret_version: ['secret_data'],
    kubernetes_secret: ['data', 'binary_data'],
    kubernetes_secret_v1: ['data', 'binary_data'],
  }),
);

export function providerMarkedAttributes(type: string): readonly string[] {
  return BY_TYPE.get(type) ?? [];
}

/** Data sources that take a secret and give only its public half. */
export function givesPublicData(address: string): boolean {
  const { kind, type } = subjectOf(address);
  return kind === 'data' && (type === 'tls_public_key' || type === 'tls_certificate');
}
