export type EngineKind = 'terraform' | 'tofu';

export interface Engine {
  readonly kind: EngineKind;
  /** A name on PATH, or an absolute path. */
  readonly command: string;
}

export type Environment = Readonly<Record<string, string | undefined>>;
