export const ROLES = ['anchor', 'leaning', 'attachment', 'foundation', 'free'] as const;
export type Role = (typeof ROLES)[number];

/** The categories in their usual apply order. */
export const CATEGORIES = [
  'security',
  'network',
  'dns',
  'storage',
  'database',
  'messaging',
  'compute',
  'ingress',
  'monitoring',
] as const;
export type Category = (typeof CATEGORIES)[number];

export const DEFAULT_LAYERS: readonly string[] = ['network', 'database', 'compute', 'monitoring'];

/** Where the resources of a finer category lean when it is not a component. Those of `security` lean nowhere. */
export const COARSER: ReadonlyMap<string, string> = new Map([
  ['dns', 'network'],
  ['storage', 'database'],
  ['messaging', 'compute'],
  ['ingress', 'compute'],
]);

/** Resource types separated by white space, without the provider's prefix. `*` matches any run of characters. */
export type Types = string;

/** One provider's resource types. Of the patterns that match a type, the one with the most letters wins. */
export interface ProviderCatalog {
  readonly prefixes: readonly string[];
  /** What a category is about. These stay there unless that makes a cycle. */
  readonly anchors?: Partial<Record<Category, Types>>;
  /** These belong to a category, but follow their users when enough edges pull. */
  readonly leanings?: Partial<Record<Category, Types>>;
  /** Leanings that are plainly part of their category, as all those of compute, ingress and database are. */
  readonly firmLeanings?: Partial<Record<Category, Types>>;
  /** Each entry holds attachments, then the types of their parent, the likeliest first. */
  readonly attachments?: readonly (readonly [attachments: Types, parents: Types])[];
  /** What everything else stands on. */
  readonly foundations?: Types;
  /** What a workload runs as. These belong with that workload. */
  readonly identities?: Types;
  /** These go where the cut is least. */
  readonly free?: Types;
}

export interface Classification {
  readonly role: Role;
  readonly category?: string | undefined;
  /** Globs over the types of an attachment's parent. With none, any resource that it reads may be the parent. */
  readonly parents?: readonly string[] | undefined;
  /** A leaning that only many edges overcome. Security groups, records, buckets and logs are not: they serve any layer. */
  readonly firm?: boolean | undefined;
  readonly identity?: boolean | undefined;
  /** No catalog lists the type: only its words were read. */
  readonly guessed?: boolean | undefined;
}
