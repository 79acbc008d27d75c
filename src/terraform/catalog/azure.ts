import type { ProviderCatalog } from './model.js';

export const AZURE: ProviderCatalog = {
  prefixes: ['azurerm_'],
  anchors: {
    network: `virtual_network subnet route_table nat_gateway firewall virtual_network_gateway local_network_gateway
      virtual_wan virtual_hub vpn_gateway vpn_site point_to_site_vpn_gateway express_route_circuit
      express_route_gateway bastion_host network_manager private_dns_resolver`,
    database: `mssql_server mssql_database mssql_managed_instance mssql_managed_database mssql_elasticpool sql_server
      sql_database postgresql_server postgresql_flexible_server mysql_server mysql_flexible_server mariadb_server
      cosmosdb_account cosmosdb_postgresql_cluster mongo_cluster redis_cache redis_enterprise_cluster managed_redis
      kusto_cluster synapse_workspace search_service`,
    compute: `virtual_machine linux_virtual_machine windows_virtual_machine *virtual_machine_scale_set
      kubernetes_cluster kubernetes_cluster_node_pool container_group container_app container_app_job
      container_app_environment app_service linux_web_app windows_web_app function_app linux_function_app
      windows_function_app function_app_flex_consumption static_site static_web_app logic_app_standard batch_pool
      spring_cloud_service service_fabric_cluster databricks_workspace machine_learning_workspace hdinsight_*`,
    monitoring: `monitor_*_alert monitor_*_alert_v2 monitor_smart_detector_alert_rule monitor_alert_* monitor_workspace
      portal_dashboard dashboard dashboard_grafana application_insights_*web_test application_insights_workbook`,
    security: 'key_vault key_vault_managed_hardware_security_module security_center_* sentinel_*',
    dns: 'dns_zone private_dns_zone',
    storage: 'storage_account netapp_account recovery_services_vault data_protection_backup_vault',
    messaging: `servicebus_namespace eventhub_namespace eventgrid_topic eventgrid_domain notification_hub_namespace
      iothub signalr_service web_pubsub`,
  },
  leanings: {
    network: `network_security_group application_security_group public_ip public_ip_prefix network_watcher*
      network_ddos_protection_plan firewall_* virtual_network_* virtual_hub_* express_route_* vpn_* ip_group
      private_link_service private_dns_resolver_*`,
    database: 'mssql_* sql_* postgresql_* mysql_* mariadb_* cosmosdb_* redis_* kusto_* synapse_* data_factory*',
    compute: `network_interface managed_disk availability_set image shared_image* ssh_public_key service_plan
      app_service_* container_* logic_app_* batch_*
      automation_* spring_cloud_* cognitive_* machine_learning_*`,
    ingress: 'lb application_gateway api_management* cdn_* frontdoor* traffic_manager_*',
    monitoring: 'log_analytics_* application_insights* monitor_* consumption_budget_*',
    security: `role_definition key_vault_* disk_encryption_set web_application_firewall_policy
      policy_* *_policy_assignment`,
    dns: 'dns_* private_dns_*',
    storage: 'storage_* netapp_* backup_* data_protection_*',
    messaging: 'servicebus_* eventhub* eventgrid_* notification_hub* communication_service',
  },
  attachments: [
    ['subnet_*', 'subnet'],
    ['route', 'route_table'],
    ['network_security_rule', 'network_security_group'],
    ['virtual_network_peering virtual_network_dns_servers', 'virtual_network'],
    ['nat_gateway_*', 'nat_gateway'],
    ['network_interface_*', 'network_interface'],
    ['private_dns_zone_virtual_network_link', 'private_dns_zone'],
    ['lb_*', 'lb'],
    ['virtual_machine_*', '*virtual_machine*'],
    ['monitor_autoscale_setting', '*virtual_machine_scale_set service_plan app_service_plan'],
    ['*_web_app_slot *_function_app_slot app_service_slot app_service_*_binding', '*web_app *function_app app_service'],
    ['mssql_firewall_rule mssql_virtual_network_rule mssql_server_*', 'mssql_server'],
    ['sql_firewall_rule sql_virtual_network_rule sql_active_directory_administrator', 'sql_server mssql_server'],
    ['postgresql_database postgresql_configuration postgresql_*_rule', 'postgresql_server postgresql_flexible_server'],
    ['mysql_*database mysql_configuration mysql_*_rule', 'mysql_server mysql_flexible_server'],
    ['cosmosdb_*_database cosmosdb_*_container cosmosdb_*_collection cosmosdb_table', 'cosmosdb_account'],
    ['redis_firewall_rule', 'redis_cache'],
    [
      'storage_container storage_share storage_queue storage_table storage_management_policy storage_account_*',
      'storage_account',
    ],
    ['storage_blob', 'storage_container storage_account'],
    ['servicebus_queue servicebus_topic servicebus_namespace_*', 'servicebus_namespace'],
    ['servicebus_subscription', 'servicebus_topic'],
    [
      'eventhub eventhub_authorization_rule eventhub_consumer_group eventhub_namespace_*',
      'eventhub eventhub_namespace',
    ],
    ['federated_identity_credential', 'user_assigned_identity'],
    ['management_lock', '*'],
  ],
  identities: 'user_assigned_identity',
  foundations: 'resource_group subscription management_group resource_provider_registration',
  free: 'private_endpoint role_assignment key_vault_secret key_vault_access_policy *_template_deployment app_configuration*',
};

export const ENTRA: ProviderCatalog = {
  prefixes: ['azuread_'],
  anchors: { security: 'user group conditional_access_policy' },
  leanings: { security: '*' },
  attachments: [['service_principal', 'application application_registration']],
};
