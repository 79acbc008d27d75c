import type { ImportCatalog } from './import-ids-model.js';

export const AWS_IMPORTS: ImportCatalog = {
  prefix: 'aws_',
  ids: {
    '{id}': `
      vpc subnet internet_gateway egress_only_internet_gateway nat_gateway eip eip_association route_table network_acl
      network_acl_association network_interface security_group flow_log customer_gateway vpn_gateway vpn_connection
      vpc_endpoint vpc_endpoint_service vpc_endpoint_policy vpc_dhcp_options vpc_peering_connection*
      vpc_security_group_ingress_rule vpc_security_group_egress_rule vpc_ipv4_cidr_block_association
      vpc_ipv6_cidr_block_association vpc_ipam vpc_ipam_pool vpc_ipam_scope default_vpc default_subnet
      default_security_group default_network_acl default_vpc_dhcp_options ec2_managed_prefix_list ec2_tag
      ec2_transit_gateway ec2_transit_gateway_route ec2_transit_gateway_route_table* ec2_transit_gateway_vpc_attachment*
      ec2_transit_gateway_peering_attachment* ec2_client_vpn_endpoint
      instance launch_template launch_configuration ami ebs_volume ebs_snapshot placement_group key_pair
      autoscaling_group autoscaling_group_tag
      lb alb elb lb_listener alb_listener lb_listener_rule alb_listener_rule lb_listener_certificate lb_target_group
      alb_target_group lb_trust_store
      route53_zone route53_health_check route53_delegation_set route53_query_log route53_hosted_zone_dnssec
      route53_zone_association route53_vpc_association_authorization route53_resolver_endpoint route53_resolver_rule
      route53_resolver_rule_association route53_resolver_query_log_config* service_discovery_service
      cloudfront_distribution cloudfront_cache_policy cloudfront_origin_access_control cloudfront_origin_access_identity
      cloudfront_origin_request_policy cloudfront_response_headers_policy cloudfront_public_key cloudfront_key_group
      acm_certificate wafv2_web_acl_logging_configuration
      iam_role iam_user iam_group iam_policy iam_instance_profile iam_role_policy iam_user_policy iam_group_policy
      iam_openid_connect_provider iam_saml_provider iam_service_linked_role iam_account_alias iam_account_password_policy
      kms_key kms_alias kms_key_policy kms_replica_key kms_grant
      secretsmanager_secret secretsmanager_secret_version secretsmanager_secret_policy secretsmanager_secret_rotation
      ssm_parameter ssm_document ssm_association ssm_maintenance_window ssm_patch_baseline
      s3_bucket s3_bucket_policy s3_bucket_acl s3_bucket_versioning s3_bucket_logging s3_bucket_notification
      s3_bucket_metric s3_bucket_inventory s3_bucket_ownership_controls s3_bucket_public_access_block
      s3_bucket_*_configuration s3_account_public_access_block
      efs_file_system efs_file_system_policy efs_mount_target efs_access_point efs_backup_policy
      backup_plan backup_vault backup_vault_policy backup_vault_notifications backup_vault_lock_configuration
      db_subnet_group db_parameter_group db_option_group db_proxy db_proxy_default_target_group db_proxy_endpoint
      db_proxy_target db_event_subscription db_instance_role_association rds_cluster rds_cluster_instance
      rds_cluster_parameter_group rds_cluster_endpoint rds_cluster_role_association rds_global_cluster
      docdb_cluster docdb_cluster_instance docdb_subnet_group redshift_cluster redshift_subnet_group dynamodb_table
      elasticache_cluster elasticache_replication_group elasticache_subnet_group elasticache_parameter_group
      elasticache_user elasticache_user_group elasticache_serverless_cache
      ecr_repository ecr_repository_policy ecr_lifecycle_policy ecr_pull_through_cache_rule ecs_cluster_capacity_providers
      eks_cluster eks_node_group eks_addon eks_fargate_profile eks_access_entry eks_access_policy_association
      lambda_event_source_mapping lambda_function_url lambda_code_signing_config lambda_function_event_invoke_config
      sqs_queue sqs_queue_policy sqs_queue_redrive_policy sqs_queue_redrive_allow_policy
      sns_topic sns_topic_policy sns_topic_subscription sfn_state_machine sfn_activity msk_cluster mq_broker
      scheduler_schedule scheduler_schedule_group
      cloudwatch_log_group cloudwatch_log_resource_policy cloudwatch_metric_alarm cloudwatch_composite_alarm
      cloudwatch_dashboard cloudwatch_event_bus cloudwatch_event_bus_policy cloudwatch_event_rule cloudwatch_event_archive
      api_gateway_rest_api api_gateway_rest_api_policy api_gateway_api_key api_gateway_usage_plan api_gateway_domain_name
      api_gateway_vpc_link apigatewayv2_api apigatewayv2_domain_name apigatewayv2_vpc_link
      cognito_user_pool cognito_user_pool_domain cognito_identity_pool cognito_identity_provider
      glue_catalog_database glue_catalog_table glue_crawler glue_job athena_workgroup codepipeline codebuild_project
      ses_domain_identity ses_domain_dkim ses_domain_mail_from ses_email_identity ses_configuration_set
      guardduty_detector organizations_account organizations_policy organizations_organizational_unit`,
    '{arn}':
      'ecs_task_definition ecs_capacity_provider lambda_layer_version kinesis_firehose_delivery_stream cloudtrail',
    '{name}': 'ecs_cluster kinesis_stream cloudfront_function',
    '{identifier}': 'db_instance',
    '{function_name}': 'lambda_function',
    '{domain_name}': 'opensearch_domain elasticsearch_domain',
    '{bucket}': 's3_bucket_metadata_configuration',
    '{vpc_id}': 'default_route_table vpc_dhcp_options_association',
    '{bucket}/{key}': 's3_object s3_bucket_object',

    '{route_table_id}_{destination_cidr_block|destination_ipv6_cidr_block|destination_prefix_list_id}': 'route',
    '{subnet_id|gateway_id}/{route_table_id}': 'route_table_association',
    '{security_group_id}_{type}_{protocol}_{from_port}_{to_port}_{cidr_blocks+ipv6_cidr_blocks+prefix_list_ids+self+source_security_group_id}':
      'security_group_rule',
    '{network_acl_id}:{rule_number}:{protocol}:{egress}': 'network_acl_rule',
    '{vpc_endpoint_id}/{route_table_id|subnet_id}':
      'vpc_endpoint_route_table_association vpc_endpoint_subnet_association',
    '{internet_gateway_id}:{vpc_id}': 'internet_gateway_attachment',
    '{device_name}:{volume_id}:{instance_id}': 'volume_attachment',
    '{zone_id}_{name|fqdn}_{type}[_{set_identifier}]': 'route53_record',
    '{id}:{vpc}': 'service_discovery_private_dns_namespace',
    '{id}/{name}/{scope}': 'wafv2_web_acl wafv2_ip_set wafv2_rule_group wafv2_regex_pattern_set',
    '{web_acl_arn},{resource_arn}': 'wafv2_web_acl_association',

    '{role|user|group}/{policy_arn}':
      'iam_role_policy_attachment iam_user_policy_attachment iam_group_policy_attachment',
    '{user}/{groups+}': 'iam_user_group_membership',
    '{user_pool_id}/{id}': 'cognito_user_pool_client',
    '{user_pool_id}/{name}': 'cognito_user_group',

    '{cluster:last}/{name}': 'ecs_service',
    '{cluster_name},{association_id}': 'eks_pod_identity_association',
    '{autoscaling_group_name}/{name|scheduled_action_name}':
      'autoscaling_policy autoscaling_lifecycle_hook autoscaling_schedule',
    '{service_namespace}/{resource_id}/{scalable_dimension}[/{name}]': 'appautoscaling_target appautoscaling_policy',
    '{function_name}/{name}': 'lambda_alias',
    '{function_name}[:{qualifier}]/{statement_id}': 'lambda_permission',
    '{plan_id}|{id}': 'backup_selection',
    '{window_id}/{id}': 'ssm_maintenance_window_target ssm_maintenance_window_task',

    '{event_bus_name}/{rule}/{target_id}': 'cloudwatch_event_target',
    '{log_group_name}:{name}': 'cloudwatch_log_metric_filter cloudwatch_log_stream',
    '{log_group_name}|{name}': 'cloudwatch_log_subscription_filter',

    '{rest_api_id}/{id}':
      'api_gateway_resource api_gateway_authorizer api_gateway_deployment api_gateway_request_validator',
    '{rest_api_id}/{resource_id}/{http_method}[/{status_code}]':
      'api_gateway_method api_gateway_method_response api_gateway_integration api_gateway_integration_response',
    '{rest_api_id}/{stage_name}[/{method_path}]': 'api_gateway_stage api_gateway_method_settings',
    '{rest_api_id}/{name|response_type}': 'api_gateway_model api_gateway_gateway_response',
    '{usage_plan_id}/{key_id}': 'api_gateway_usage_plan_key',
    '{domain_name}/[{base_path}]': 'api_gateway_base_path_mapping',
    '{api_id}/{id}':
      'apigatewayv2_route apigatewayv2_integration apigatewayv2_authorizer apigatewayv2_deployment apigatewayv2_stage apigatewayv2_model',
    '{id}/{domain_name}': 'apigatewayv2_api_mapping',
  },
  // The region is read from the URL, which an emulator's or a legacy one does not hold.
  accepted: [['sqs_queue*', /^https:\/\/sqs\./]],
  // The import builds an ARN from the provider's account.
  upsetBy: [['ecs_cluster', 'skip_requesting_account_id']],
  // A query definition is imported by an ARN, which its state does not hold.
  unimportable: `
    acm_certificate_validation ses_domain_identity_verification iam_access_key iam_user_login_profile
    iam_service_specific_credential iam_policy_attachment iam_group_membership iam_server_certificate iam_virtual_mfa_device
    lb_target_group_attachment alb_target_group_attachment elb_attachment autoscaling_attachment autoscaling_notification
    main_route_table_association vpn_gateway_attachment vpn_gateway_route_propagation vpn_connection_route
    vpc_endpoint_service_allowed_principal kms_ciphertext lambda_invocation dynamodb_table_item s3_object_copy
    ami_copy ami_from_instance opensearch_domain_policy elasticsearch_domain_policy ssm_activation ssm_patch_group
    cognito_user_in_group spot_instance_request cloudwatch_query_definition`,
  unread: [
    ['*', 'force_destroy force_delete force_detach_policies skip_destroy'],
    [
      'db_instance rds_cluster docdb_cluster redshift_cluster',
      'password master_password manage_master_user_password password_wo_version master_password_wo_version final_snapshot_identifier snapshot_identifier apply_immediately allow_major_version_upgrade skip_final_snapshot=true',
    ],
    ['db_parameter_group rds_cluster_instance elasticache_cluster', 'apply_immediately'],
    ['elasticache_replication_group', 'auth_token apply_immediately final_snapshot_identifier'],
    ['elasticache_user', 'passwords'],
    ['mq_broker', 'user'],
    ['acm_certificate', 'private_key'],
    ['key_pair', 'public_key'],
    ['kms_key kms_replica_key', 'deletion_window_in_days bypass_policy_lockout_safety_check'],
    ['secretsmanager_secret', 'recovery_window_in_days! force_overwrite_replica_secret!'],
    ['secretsmanager_secret_version', 'secret_string_wo_version'],
    ['ssm_parameter', 'overwrite value_wo_version'],
    ['lambda_function lambda_layer_version', 'filename s3_bucket s3_key source_code_hash publish'],
    ['s3_object s3_bucket_object', 'source content content_base64 source_hash'],
    ['autoscaling_group', 'wait_for_capacity_timeout! force_delete_warm_pool! ignore_failed_scaling_activities!'],
    ['instance', 'user_data_replace_on_change'],
    ['launch_template', 'update_default_version'],
    ['ecs_service', 'wait_for_steady_state! force_new_deployment triggers'],
    ['eks_addon', 'resolve_conflicts_on_create resolve_conflicts_on_update preserve'],
    ['security_group default_security_group', 'revoke_rules_on_delete'],
    ['route53_record', 'allow_overwrite'],
    ['sns_topic_subscription', 'confirmation_timeout_in_minutes! endpoint_auto_confirms!'],
    ['api_gateway_deployment apigatewayv2_deployment', 'triggers'],
    ['api_gateway_rest_api apigatewayv2_api', 'body'],
    ['cognito_user_pool_client', 'generate_secret'],
    ['vpc_peering_connection vpc_peering_connection_accepter vpc_endpoint', 'auto_accept'],
    ['cloudfront_distribution', 'retain_on_delete wait_for_deployment=true'],
    ['organizations_account', 'role_name iam_user_access_to_billing'],
  ],
};
