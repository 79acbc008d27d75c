import { getOrCreate } from '../../base/collections.js';
import { AWS } from './aws.js';
import { AZURE, ENTRA } from './azure.js';
import { globMatcher } from './glob.js';
import { GOOGLE } from './google.js';
import type { Classification, ProviderCatalog, Role } from './model.js';
import * as others from './others.js';
import { classifyWords } from './words.js';

const PROVIDERS: readonly ProviderCatalog[] = [AWS, AZURE, ENTRA, GOOGLE, ...Object.values(others)];

const ALWAYS_FIRM: ReadonlySet<string> = new Set(['compute', 'ingress', 'database']);

export interface CatalogEntry extends Classification {
  /** A glob over whole resource types. */
  readonly pattern: string;
}

export type Catalog = (type: string) => Classification;

function entriesOf(provider: ProviderCatalog, prefix: string): CatalogEntry[] {
  const patterns = (types: string | undefined): string[] => types?.split(/\s+/).map((type) => prefix + type) ?? [];
  const byCategory = (role: Role, lists: ProviderCatalog['anchors']): CatalogEntry[] =>
    Object.entries(lists ?? {}).flatMap(([category, types]) =>
      patterns(types).map((pattern) => ({ pattern, role, category })),
    );
  return [
    ...byCategory('anchor', provider.anchors),
    ...(provider.attachments ?? []).flatMap(([types, parents]) =>
      patterns(types).map((pattern): CatalogEntry => ({ pattern, role: 'attachment', parents: patterns(parents) })),
    ),
    ...patterns(provider.identities).map(
      (pattern): CatalogEntry => ({ pattern, role: 'leaning', category: 'security', identity: true }),
    ),
    ...byCategory('leaning', provider.firmLeanings).map((entry) => ({ ...entry, firm: true, parents: [] })),
    ...byCategory('leaning', provider.leanings).map((entry) => ({
      ...entry,
      firm: ALWAYS_FIRM.has(entry.category ?? ''),
    })),
    ...patterns(provider.foundations).map((pattern): CatalogEntry => ({ pattern, role: 'foundation' })),
    ...patterns(provider.free).map((pattern): CatalogEntry => ({ pattern, role: 'free' })),
  ];
}

/** Finds the entry that names a type, or else the matching one with the most letters. */
function lookupIn(entries: readonly CatalogEntry[]): (type: string) => CatalogEntry | undefined {
  const letters = ({ pattern }: CatalogEntry): number =>
    pattern.includes('*') ? pattern.replaceAll('*', '').length : 999;
  const matchers = entries
    .toSorted((a, b) => letters(b) - letters(a))
    .map((entry) => ({ entry, matches: globMatcher(entry.pattern) }));
  return (type) => matchers.find(({ matches }) => matches(type))?.entry;
}

export function builtInEntries(): CatalogEntry[] {
  return PROVIDERS.flatMap((provider) => provider.prefixes.flatMap((prefix) => entriesOf(provider, prefix)));
}

/** The built-in catalog under the user's overrides. A type that neither lists is judged by its words. */
export function catalogWith(overrides: readonly CatalogEntry[]): Catalog {
  const overridden = lookupIn(overrides);
  const listed = lookupIn(builtInEntries());
  const known = new Map<string, Classification>();
  const classify = (type: string): Classification => {
    const entry = overridden(type) ?? listed(type);
    if (entry) return entry;
    const guess = classifyWords(type) ?? { role: 'free', guessed: true };
    // A catalogued provider's anchors are all listed, so a type that it lacks is a lesser one.
    const catalogued = PROVIDERS.some(({ prefixes }) => prefixes.some((prefix) => type.startsWith(prefix)));
    return catalogued && guess.role === 'anchor' ? { ...guess, role: 'leaning' } : guess;
  };
  return (type) => getOrCreate(known, type, () => classify(type));
}
