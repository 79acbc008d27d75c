import { providerMarkedAttributes } from '../references/sensitive-attributes.js';

/** More attributes that hold a secret though their name does not say so, by resource or data source type. */
const SECRET_ATTRIBUTES: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    aws_kms_secrets: ['plaintext'],
    aws_api_gateway_api_key: ['value'],
    aws_appsync_api_key: ['key'],
    github_actions_secret: ['plaintext_value'],
    vault_generic_secret: ['data', 'data_json'],
    vault_kv_secret: ['data', 'data_json'],
    vault_kv_secret_v2: ['data', 'data_json'],
  }),
);

export function secretAttributes(type: string, attributes: Readonly<Record<string, unknown>>): readonly string[] {
  if (type === 'aws_ssm_parameter') return attributes.type === 'SecureString' ? ['value'] : [];
  return SECRET_ATTRIBUTES.get(type) ?? providerMarkedAttributes(type);
}
