const SECRET_ENDING =
  /(^|_)(password|secret|token|secret_(string|key|data)|private_key(_pem|_openssh)?|connection_string|kube_?config(_raw)?)$/;

/** A guess from the name of an attribute, an output or a variable, for where no mark tells. Older states have none. */
export function soundsSecret(name: string): boolean {
  return SECRET_ENDING.test(name);
}
