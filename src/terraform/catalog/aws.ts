import type { ProviderCatalog } from './model.js';

export const AWS: ProviderCatalog = {
  prefixes: ['aws_'],
  anchors: {
    network: `vpc default_vpc subnet default_subnet internet_gateway egress_only_internet_gateway nat_gateway
      route_table default_route_table network_acl default_network_acl vpc_peering_connection vpc_dhcp_options vpc_ipam*
      vpn_gateway vpn_connection customer_gateway ec2_transit_gateway* ec2_client_vpn_endpoint dx_*
      networkfirewall_firewall networkmanager_* route53_resolver_endpoint`,
    database: `db_instance rds_cluster rds_global_cluster dynamodb_table dynamodb_global_table dax_cluster
      elasticache_cluster elasticache_replication_group elasticache_global_replication_group
      elasticache_serverless_cache memorydb_cluster docdb_cluster docdbelastic_cluster neptune_cluster dsql_cluster
      redshift_cluster redshiftserverless_namespace elasticsearch_domain opensearch_domain
      opensearchserverless_collection keyspaces_keyspace timestreamwrite_database qldb_ledger lightsail_database`,
    compute: `instance spot_instance_request spot_fleet_request ec2_fleet autoscaling_group ecs_cluster ecs_service
      ecs_task_definition batch_job_definition batch_job_queue
      eks_cluster eks_node_group eks_fargate_profile lambda_function batch_compute_environment apprunner_service
      elastic_beanstalk_environment emr_cluster emrserverless_application sfn_state_machine lightsail_instance
      sagemaker_endpoint sagemaker_domain sagemaker_notebook_instance mwaa_environment glue_job amplify_app`,
    monitoring: `cloudwatch_metric_alarm cloudwatch_composite_alarm cloudwatch_dashboard synthetics_canary
      prometheus_workspace grafana_workspace rum_app_monitor`,
    security: `kms_key kms_replica_key kms_external_key iam_user iam_group iam_saml_provider guardduty_detector
      securityhub_account macie2_account inspector2_enabler accessanalyzer_analyzer cognito_user_pool
      acmpca_certificate_authority ssoadmin_permission_set`,
    dns: 'route53_zone route53_delegation_set route53domains_*',
    storage: `s3_bucket s3_directory_bucket efs_file_system fsx_*_file_system glacier_vault backup_vault
      storagegateway_gateway`,
    messaging: `sqs_queue sns_topic kinesis_stream msk_cluster msk_serverless_cluster mq_broker cloudwatch_event_bus`,
  },
  leanings: {
    network: `security_group default_security_group eip vpc_*
      ec2_managed_prefix_list networkfirewall_* vpclattice_* route53_resolver_* ram_*`,
    database: `db_* rds_* elasticache_* memorydb_* docdb_* neptune_* redshift* opensearch* elasticsearch_* dax_* dms_*
      keyspaces_* timestream* athena_* glue_catalog_* lakeformation_*`,
    compute: `launch_template launch_configuration key_pair placement_group
      ami* ebs_* ecs_* ecr_* ecrpublic_* eks_* lambda_* batch_* apprunner_* elastic_beanstalk_* emr_* sagemaker_*
      appsync_* codebuild_* codedeploy_* codepipeline* imagebuilder_*
      service_discovery_* appmesh_* scheduler_* transfer_* glue_*`,
    ingress: 'lb alb elb lb_* alb_* api_gateway_* apigatewayv2_* cloudfront_* globalaccelerator_*',
    monitoring: `cloudwatch_log_* cloudwatch_query_definition cloudwatch_metric_stream cloudtrail* xray_* oam_*
      prometheus_* grafana_* route53_health_check chatbot_* budgets_* ce_anomaly_* config_* ssmincidents_*
      db_event_subscription`,
    security: `iam_* kms_* secretsmanager_* acm_* acmpca_* waf* shield_* guardduty_* securityhub_* cognito_*
      ssoadmin_* identitystore_*`,
    dns: 'route53_*',
    storage: 's3_* s3control_* efs_* fsx_* backup_* datasync_*',
    messaging: 'kinesis* msk_* mq_* ses_* sesv2_* pipes_*',
  },
  firmLeanings: { network: 'flow_log vpc_endpoint vpc_endpoint_service', monitoring: 'cloudwatch_log_metric_filter' },
  attachments: [
    ['security_group_rule vpc_security_group_*', 'security_group default_security_group'],
    ['route route_table_association main_route_table_association', 'route_table default_route_table subnet vpc'],
    ['network_acl_*', 'network_acl'],
    ['vpc_endpoint_*_association vpc_endpoint_policy', 'vpc_endpoint'],
    ['vpc_ipv4_cidr_block_association vpc_dhcp_options_association internet_gateway_attachment', 'vpc'],
    ['vpc_peering_connection_*', 'vpc_peering_connection'],
    ['vpn_gateway_* vpn_connection_route', 'vpn_connection vpn_gateway'],
    ['ec2_client_vpn_*', 'ec2_client_vpn_endpoint'],
    ['eip_association volume_attachment network_interface_attachment', 'instance network_interface'],
    ['s3_bucket_* s3_object s3_object_copy s3_access_point', 's3_bucket'],
    ['efs_mount_target efs_access_point efs_backup_policy efs_file_system_policy', 'efs_file_system'],
    ['iam_role_* iam_instance_profile', 'iam_role'],
    ['iam_user_* iam_access_key', 'iam_user'],
    ['iam_group_*', 'iam_group'],
    ['iam_policy_attachment', 'iam_role iam_user iam_group iam_policy'],
    ['kms_alias kms_key_policy', 'kms_key kms_replica_key kms_external_key'],
    ['secretsmanager_secret_*', 'secretsmanager_secret'],
    ['acm_certificate_validation', 'acm_certificate'],
    ['cognito_user_pool_* cognito_user_group cognito_identity_provider cognito_resource_server', 'cognito_user_pool'],
    ['wafv2_web_acl_logging_configuration', 'wafv2_web_acl'],
    ['wafv2_web_acl_association', 'lb alb api_gateway_stage wafv2_web_acl'],
    ['rds_cluster_instance rds_cluster_endpoint rds_cluster_role_association', 'rds_cluster'],
    ['docdb_cluster_instance neptune_cluster_instance', 'docdb_cluster neptune_cluster'],
    ['db_proxy_*', 'db_proxy'],
    ['db_instance_*', 'db_instance'],
    ['dynamodb_*', 'dynamodb_table'],
    ['lb_listener alb_listener', 'lb alb'],
    ['lb_listener_* alb_listener_*', 'lb_listener alb_listener'],
    ['lb_target_group_attachment alb_target_group_attachment', 'lb_target_group alb_target_group'],
    ['load_balancer_* lb_cookie_stickiness_policy lb_ssl_negotiation_policy', 'elb'],
    ['globalaccelerator_listener', 'globalaccelerator_accelerator'],
    ['globalaccelerator_endpoint_group', 'globalaccelerator_listener'],
    ['autoscaling_*', 'autoscaling_group'],
    ['appautoscaling_target', 'ecs_service dynamodb_table rds_cluster lambda_function'],
    ['appautoscaling_*', 'appautoscaling_target'],
    ['ecs_cluster_capacity_providers', 'ecs_cluster'],
    ['ecr_lifecycle_policy ecr_repository_policy', 'ecr_repository'],
    ['eks_addon eks_access_* eks_identity_provider_config eks_pod_identity_association', 'eks_cluster'],
    ['lambda_permission lambda_alias lambda_event_source_mapping lambda_function_*', 'lambda_function'],
    ['lambda_provisioned_concurrency_config lambda_invocation', 'lambda_function'],
    [
      `api_gateway_resource api_gateway_method* api_gateway_integration* api_gateway_deployment api_gateway_stage
        api_gateway_model api_gateway_authorizer api_gateway_gateway_response api_gateway_rest_api_policy`,
      'api_gateway_rest_api',
    ],
    [
      'apigatewayv2_route* apigatewayv2_integration* apigatewayv2_stage apigatewayv2_authorizer apigatewayv2_deployment',
      'apigatewayv2_api',
    ],
    ['sqs_queue_*', 'sqs_queue'],
    ['sns_topic_policy sns_topic_data_protection_policy', 'sns_topic'],
    ['sns_topic_subscription', 'sqs_queue lambda_function sns_topic'],
    ['cloudwatch_event_target', 'cloudwatch_event_rule'],
    ['cloudwatch_log_stream', 'cloudwatch_log_group'],
    ['backup_selection', 'backup_plan'],
  ],
  identities: 'iam_role',
  foundations: 'organizations_* account_* controltower_* iam_account_* ebs_encryption_by_default servicequotas_*',
  free: 'ssm_* cloudwatch_event_* network_interface cloudformation_* resourcegroups_* ec2_tag',
};
