// Every guess from a name that a value is secret, from the surest to the loosest. The dearer a wrong guess, the fewer
// names count.

const SURE = [
  'password',
  'secret(?:_string|_key|_data)?',
  'token',
  'private_key(?:_pem|_openssh)?',
  'connection_string',
  'kube_?config(?:_raw)?',
];
const LIKELY = [
  'pass(?:word|wd|phrase)?s?',
  'secret_(?:binary|value)',
  'credentials?',
  'private_?key(?:_pem|_openssh|_pem_pkcs8|_base64)?',
  '(?:api|app|secret|secret_access|client|master|license|signing|shared|preshared)_?key',
  '(?:primary|secondary)(?:_access|_shared|_readonly)?_key',
];

/** Only the end of a name counts, so that `password_length` and `secret_arn` do not. */
function endingIn(endings: readonly string[]): RegExp {
  return new RegExp(`(?:^|_)(?:${endings.join('|')})$`);
}

const SURE_NAME = endingIn(SURE);
const LIKELY_NAME = endingIn([...SURE, ...LIKELY]);
const HARMLESS_NAME = endingIn([
  '(?:creation|client|idempotency|lock|next|page|verification|access_control_allow)_(?:token|credentials)',
  'proxy_pass',
]);
const CREDENTIAL = /(?:^|_)access_key$|^(?:encryption_key|sse_customer_key|customer_provided_key|http_auth)$/;
const CREDENTIAL_PARAMETER = /(?:password|token|secret|signature|credential|api_?key)$|^(?:sig|auth|code)$/i;
const ANY_HINT =
  /secret|passw|token|credential|private|(?:access|api|account|encryption|customer|client)_?key|conn(?:ection)?_str|passphrase|auth/i;

/** For values with no sensitive mark, as in older states. It decides what new code calls sensitive, so it must seldom be wrong. */
export function soundsSecret(name: string): boolean {
  return SURE_NAME.test(name);
}

/** For an attribute, a map key or a variable, in any style of spelling. */
export function isSecretName(name: string): boolean {
  const snake = name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[^a-z\d]+/gi, '_')
    .toLowerCase();
  return LIKELY_NAME.test(snake) && !HARMLESS_NAME.test(snake);
}

/** For a setting of a backend, a provider or a key provider, where some names count that elsewhere say nothing. */
export function isCredentialName(name: string): boolean {
  return isSecretName(name) || CREDENTIAL.test(name);
}

/** For a parameter in the query of a URL. */
export function isCredentialParameter(name: string): boolean {
  return isCredentialName(name) || CREDENTIAL_PARAMETER.test(name);
}

/** For hiding a value in a message, where a wrong guess costs nothing. */
export function hintsAtSecret(name: string): boolean {
  return isCredentialName(name) || ANY_HINT.test(name);
}
