// Guesses from a text itself that it is secret.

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

export function couldBeSecret(text: string): boolean {
  return text !== '' && !NOT_A_SECRET.test(text);
}

/** The kind of secret that a text looks like, such as `a private key`. */
export function secretShape(text: string): string | undefined {
  if (text.length < SHORTEST_SHAPE || !HINT.test(text)) return undefined;
  return SHAPES.find(([, shape]) => shape.test(text))?.[0];
}

/** A `for_each` over URLs puts their passwords into the addresses. */
export function withoutSecretKeys(text: string): string {
  return text.replace(/\["(?:[^"\\]|\\.)*"\]/g, (key) => (secretShape(key) ? '[(hidden key)]' : key));
}
