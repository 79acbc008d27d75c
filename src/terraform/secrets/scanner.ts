import { isSecretName } from '../../base/secret-names.js';
import { couldBeSecret, secretShape } from '../../base/secret-shapes.js';
import type { ValuePath } from '../state/value-path.js';
import { type JsonObject, unwrapDynamic } from '../state/values.js';

export interface SecretSpot {
  readonly path: ValuePath;
  /** How it was recognised, such as `marked sensitive` or `a private key`. */
  readonly why: string;
}

/** Shorter values occur by chance. */
const SHORTEST_COPY = 12;

/** Finds secrets in values by name and by shape. It remembers them, so that it also knows a later copy. */
export class SecretScanner {
  private readonly secretNames = new Map<string, boolean>();
  private readonly known = new Set<string>();
  private readonly knownLengths = new Set<number>();
  private readonly path: (string | number)[] = [];
  private spots: SecretSpot[] = [];

  remember(secret: unknown): void {
    if (typeof secret !== 'string' || secret.length < SHORTEST_COPY) return;
    this.known.add(secret);
    this.knownLengths.add(secret.length);
  }

  scan(values: JsonObject): SecretSpot[] {
    this.spots = [];
    this.visitObject(values);
    return this.spots;
  }

  private visit(value: unknown, step: string | number, name: string): void {
    if (typeof value === 'string') {
      const why = value === '' ? undefined : this.judge(value, name);
      if (why) this.spots.push({ path: [...this.path, step], why });
    } else if (typeof value === 'object' && value !== null) {
      if (Array.isArray(value) && value.length === 0) return;
      const inner = unwrapDynamic(value);
      if (inner !== value) {
        this.visit(inner, step, name);
        return;
      }
      this.path.push(step);
      if (Array.isArray(value)) for (let index = 0; index < value.length; index++) this.visit(value[index], index, '');
      else this.visitObject(value as JsonObject);
      this.path.pop();
    }
  }

  private visitObject(object: JsonObject): void {
    for (const key in object) {
      const value = object[key];
      if (!value || value === true) continue;
      // Environment variables and parameters come as `{ name, value }` pairs.
      const name = key === 'value' && typeof object.name === 'string' ? object.name : key;
      this.visit(value, key, name);
    }
  }

  private judge(text: string, name: string): string | undefined {
    const shape = secretShape(text);
    if (shape) return shape;
    if (this.isSecretName(name) && couldBeSecret(text)) return 'named like a secret';
    return this.knownLengths.has(text.length) && this.known.has(text) ? 'a copy of another secret' : undefined;
  }

  private isSecretName(name: string): boolean {
    let secret = this.secretNames.get(name);
    if (secret === undefined) {
      secret = isSecretName(name);
      this.secretNames.set(name, secret);
    }
    return secret;
  }
}
