/** Settings of `remote_state` that tell Terragrunt how to create the bucket. The engine would refuse them. awk reads it too. */
export const BUCKET_SETTINGS: RegExp =
  /^(project|location|(skip_|enable_|disable_|gcs_|s3_)?bucket_.*|(skip_)?accesslogging_.*|dynamodb_table_tags|enable_lock_table_ssencryption|disable_aws_client_checksums)$/;
