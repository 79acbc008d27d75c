import { hintsAtSecret } from '../../base/secret-names.js';
import type { Environment } from '../../terraform/config/engine.js';

const HIDDEN = '(hidden)';
/** Hiding anything shorter would garble the message, and the gaps would give it away. */
const SHORTEST_SECRET = 5;

const SHAPES: readonly (readonly [RegExp, string])[] = [
  [/-----BEGIN [^-]*-----[\s\S]*?(-----END [^-]*-----|$)/g, HIDDEN],
  [/(:\/\/)[^\s/"]*@/g, `$1${HIDDEN}@`],
  [/\b((?:password|passwd|sig|signature|token|secret|credential|key)=)[^\s&"]+/gi, `$1${HIDDEN}`],
];

/** The values in a command line and its environment that may be secret. */
export function secretsOfCall(args: readonly string[], env: Environment): string[] {
  const secrets: string[] = [];
  for (const [name, value] of Object.entries(env)) {
    if (value && (hintsAtSecret(name) || /^TF_(VAR_|ENCRYPTION$)/.test(name))) secrets.push(value);
  }
  args.forEach((arg, index) => {
    const option = /^-(var|backend-config)$/.test(args[index - 1] ?? '') ? `${args[index - 1]}=${arg}` : arg;
    const [, flag, name = '', value] = /^-(var|backend-config)=([^=]+)=(.*)$/s.exec(option) ?? [];
    if (value && (flag === 'var' || hintsAtSecret(name))) secrets.push(value);
  });
  return secrets;
}

/** Hides known secrets, also where the engine has escaped or wrapped them, and whatever has a secret's shape. */
export function redact(text: string, secrets: Iterable<string>): string {
  const squeezed = text.replace(/\s+/g, '');
  const present = [...secrets]
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), ...secret.split('\n')])
    .map((secret) => secret.trim())
    .filter((secret) => secret.length >= SHORTEST_SECRET && squeezed.includes(secret.replace(/\s+/g, '')))
    .sort((a, b) => b.length - a.length);
  let shown = text;
  for (const secret of present) {
    shown = shown.replaceAll(secret, HIDDEN);
    if (/\s/.test(secret) && secret.length < 1000) {
      shown = shown.replace(
        new RegExp(secret.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replace(/\s+/g, '\\s+'), 'g'),
        HIDDEN,
      );
    }
  }
  return SHAPES.reduce((result, [shape, replacement]) => result.replace(shape, replacement), shown);
}

/**
 * The engine's errors, fit to show. It quotes the source line and the values around each one:
 * those parts are left out, since any of them may be a secret.
 */
export function redactDiagnostics(output: string, secrets: Iterable<string>): string {
  const lines = output
    // biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with one
    .replace(/\x1b\[[0-9;]*m|\r/g, '')
    .split('\n')
    .map((line) => line.replace(/^[│╷╵] ?/, '').trimEnd());
  const kept: string[] = [];
  let wanted = !lines.some((line) => line.startsWith('Error: '));
  for (const line of lines) {
    if (/^(Error|Warning): /.test(line)) wanted = line.startsWith('Error');
    if (wanted && line !== '' && !/^\s*\d+:( |$)|^\s+[│├]/.test(line)) kept.push(line);
  }
  return redact(kept.join('\n'), secrets);
}
