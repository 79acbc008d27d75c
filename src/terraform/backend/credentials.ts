import { isCredentialName, isCredentialParameter } from '../../base/secret-names.js';
import { couldBeSecret } from '../../base/secret-shapes.js';
import type { Backend, Settings, SettingValue } from './model.js';
import { isSettings, mapSettings, sameSetting } from './settings.js';

/** By backend: each setting that is or may hold a credential, and the environment variable that can stand in. */
const CREDENTIALS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  s3: {
    access_key: 'AWS_ACCESS_KEY_ID',
    secret_key: 'AWS_SECRET_ACCESS_KEY',
    token: 'AWS_SESSION_TOKEN',
    sse_customer_key: 'AWS_SSE_CUSTOMER_KEY',
    web_identity_token: 'AWS_WEB_IDENTITY_TOKEN_FILE',
  },
  gcs: {
    credentials: 'GOOGLE_BACKEND_CREDENTIALS',
    access_token: 'GOOGLE_OAUTH_ACCESS_TOKEN',
    encryption_key: 'GOOGLE_ENCRYPTION_KEY',
  },
  azurerm: {
    access_key: 'ARM_ACCESS_KEY',
    sas_token: 'ARM_SAS_TOKEN',
    client_secret: 'ARM_CLIENT_SECRET',
    client_certificate: 'ARM_CLIENT_CERTIFICATE',
    client_certificate_password: 'ARM_CLIENT_CERTIFICATE_PASSWORD',
    oidc_token: 'ARM_OIDC_TOKEN',
    oidc_request_token: 'ARM_OIDC_REQUEST_TOKEN',
    customer_provided_key: 'ARM_CUSTOMER_PROVIDED_KEY',
  },
  consul: { access_token: 'CONSUL_HTTP_TOKEN', http_auth: 'CONSUL_HTTP_AUTH' },
  http: { password: 'TF_HTTP_PASSWORD', client_private_key_pem: 'TF_HTTP_CLIENT_PRIVATE_KEY_PEM', headers: '' },
  kubernetes: { password: 'KUBE_PASSWORD', token: 'KUBE_TOKEN', client_key: 'KUBE_CLIENT_KEY_DATA', env: '' },
  oss: {
    access_key: 'ALICLOUD_ACCESS_KEY',
    secret_key: 'ALICLOUD_SECRET_KEY',
    security_token: 'ALICLOUD_SECURITY_TOKEN',
  },
  cos: {
    secret_id: 'TENCENTCLOUD_SECRET_ID',
    secret_key: 'TENCENTCLOUD_SECRET_KEY',
    security_token: 'TENCENTCLOUD_SECURITY_TOKEN',
  },
  oci: { private_key: 'OCI_private_key', private_key_password: 'OCI_private_key_password', sse_customer_key: '' },
};

/** For a password inside a URL or a connection string. */
const EMBEDDED: Readonly<Record<string, string>> = { pg: 'PGPASSWORD', http: 'TF_HTTP_PASSWORD' };

export function isCredential(type: string, name: string, value: SettingValue | undefined): boolean {
  // Google's `credentials` is a key, or the path of a file that holds one.
  if (name === 'credentials' && typeof value === 'string') return value.includes('{');
  return Object.hasOwn(CREDENTIALS[type] ?? {}, name) || isCredentialName(name);
}

function withoutEmbedded(name: string, text: string): string {
  const url = /^(\w+:\/\/)(?:([^/?#]*)@)?([^?]*)(?:\?(.*))?$/s.exec(text);
  if (!url) {
    const keyword = /(^|\s+)(ssl)?password\s*=\s*('(\\.|[^'\\])*'|(\\.|\S)*)/g;
    return name === 'conn_str' ? text.replace(keyword, '').trim() : text;
  }
  const [, scheme, userinfo, place, query] = url;
  // PostgreSQL needs its user name here. In an HTTP URL a user name alone is often a token.
  const user = name === 'conn_str' && userinfo ? `${userinfo.split(':')[0]}@` : '';
  const parameters =
    query?.split('&').filter((parameter) => !isCredentialParameter(parameter.replace(/=.*/s, ''))) ?? [];
  return `${scheme}${user}${place}${parameters.length > 0 ? `?${parameters.join('&')}` : ''}`;
}

/** The words of a command, such as a kubernetes `exec`, less `--client-secret VALUE` and `--token=VALUE`. */
export function withoutSecretOptions(words: readonly SettingValue[]): SettingValue[] {
  const dropped = new Set<number>();
  for (const [at, word] of words.entries()) {
    const [, name = '', joined] = /^--?([\w-]+)(?:=(.*))?$/s.exec(String(word)) ?? [];
    const value = joined ?? String(words[at + 1] ?? '').replace(/^--.*/s, '');
    if (!isCredentialName(name) || !couldBeSecret(value.trim())) continue;
    dropped.add(at).add(joined === undefined ? at + 1 : at);
  }
  return words.filter((_, at) => !dropped.has(at));
}

function scrub(type: string, name: string, value: SettingValue): SettingValue | undefined {
  if (isCredential(type, name, value)) return undefined;
  if (typeof value === 'string') return withoutEmbedded(name, value);
  if (Array.isArray(value)) return withoutSecretOptions(value);
  return isSettings(value) ? publicSettings(type, value) : value;
}

/** The settings that may be written and shown. */
export function publicSettings(type: string, settings: Settings): Settings {
  return mapSettings(settings, (value, name) => scrub(type, name, value));
}

export interface LeftOutCredential {
  readonly setting: string;
  /** The environment variable that supplies it; empty when the backend has none. */
  readonly variable: string;
}

/** The credentials in a backend's settings, by name only. */
export function credentialsLeftOut({ type, settings, expressions }: Backend): LeftOutCredential[] {
  const inside = (level: Settings): LeftOutCredential[] =>
    Object.entries(level).flatMap(([setting, value]) => {
      if (value === '' || sameSetting(scrub(type, setting, value), value)) return [];
      if (isCredential(type, setting, value)) return [{ setting, variable: CREDENTIALS[type]?.[setting] ?? '' }];
      return isSettings(value) ? inside(value) : [{ setting, variable: EMBEDDED[type] ?? '' }];
    });
  return inside({ ...expressions, ...settings });
}
