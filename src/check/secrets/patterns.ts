import { providerMarkedAttributes } from '../../flow/sensitive-attributes.js';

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

/** Matches the end of a name in snake case, so that `password_length` and `secret_arn` do not count. */
const SECRET_NAME = new RegExp(
  `(?:^|_)(?:${[
    'pass(?:word|wd|phrase)?s?',
    'secret(?:_string|_binary|_data|_value)?',
    'token',
    'credentials?',
    'private_?key(?:_pem|_openssh|_pem_pkcs8|_base64)?',
    '(?:api|app|secret|secret_access|client|master|license|signing|shared|preshared)_?key',
    '(?:primary|secondary)(?:_access|_shared|_readonly)?_key',
    'connection_string',
  ].join('|')})$`,
);
const HARMLESS_NAME =
  /(?:^|_)(?:(?:creation|client|idempotency|lock|next|page|verification|access_control_allow)_(?:token|credentials)|proxy_pass)$/;

/** What stands where a secret could, and only points at one or switches something on. */
const NOT_A_SECRET =
  /^[\w./-]+\.(?:json|pem|p12)$|^(?:arn:|projects\/|\/|~\/|\.\.?\/|https?:\/\/[^@?]*$|\$\{|\{\{|(?:true|false|yes|no|none|null|enabled|disabled|required|optional|\*+)$)/i;

const SHAPES: readonly (readonly [kind: string, shape: RegExp])[] = [
  // The second and third forms are the same header in base64.
  [
    'a private key',
    /-----BEGIN [A-Z ]*PRIVATE KEY|LS0tLS1CRUdJTiB(?:SU0EgUFJJVkFURS|FQyBQUklWQVRF|QUklWQVRF|PUEVOU1NI)/,
  ],
  ['a URL with a password', /:\/\/[^\s/:@"']{0,200}:(?![$%*{<])[^\s/@"']{1,200}@/],
  [
    'an access token',
    /\b(?:gh[opsur]_\w{30}|github_pat_\w{30}|glpat-[\w-]{20}|xox[abpr]-[\w-]{20}|sk_live_\w{20}|hvs\.[\w-]{24})|\.atlasv1\.\w{40}/,
  ],
  ['a webhook URL', /hooks\.slack\.com\/services\/\w+\/\w+\/\w{20}/],
  [
    'text that sets a password or key',
    /(?:password|passwd|secret|token|api_?key|secret_(?:access_)?key|accountkey|sharedaccesskey)(?:=["']?|"\s?:\s?"|",\s?"value"\s?:\s?")(?!arn:|https?:|projects\/)[^\s"'`$%{}<(/;&*][^\s"'(;&]{7}/i,
  ],
];

/** Nearly every string in a state fails this one search, and is spared the others. */
const HINT = /[@="]|PRIVATE KEY|LS0tLS1|gh[opsur]_|_pat_|glpat-|xox|_live_|hvs\.|atlasv1|slack/;
const SHORTEST_SHAPE = 12;

export function isSecretName(name: string): boolean {
  const snake = name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[^a-z\d]+/gi, '_')
    .toLowerCase();
  return SECRET_NAME.test(snake) && !HARMLESS_NAME.test(snake);
}

export function couldBeSecret(text: string): boolean {
  return text !== '' && !NOT_A_SECRET.test(text);
}

/** The kind of secret that a text looks like, such as `a private key`. */
export function secretShape(text: string): string | undefined {
  if (text.length < SHORTEST_SHAPE || !HINT.test(text)) return undefined;
  return SHAPES.find(([, shape]) => shape.test(text))?.[0];
}

export function secretAttributes(type: string, attributes: Readonly<Record<string, unknown>>): readonly string[] {
  if (type === 'aws_ssm_parameter') return attributes.type === 'SecureString' ? ['value'] : [];
  return SECRET_ATTRIBUTES.get(type) ?? providerMarkedAttributes(type);
}
