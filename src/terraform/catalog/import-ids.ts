import { getOrCreate } from '../../base/collections.js';
import { globMatcher } from './glob.js';
import { AWS_IMPORTS } from './import-ids-aws.js';
import type { ImportCatalog } from './import-ids-model.js';
import { OTHER_IMPORTS } from './import-ids-others.js';

export interface ImportFacts {
  readonly importable: boolean;
  /** Absent when the catalog does not know it. */
  readonly idForm: string | undefined;
  readonly accepted?: RegExp | undefined;
  readonly upsetBy?: string | undefined;
  readonly unread: readonly string[];
  readonly replacedFor: readonly string[];
}

const CATALOGS = [AWS_IMPORTS, ...OTHER_IMPORTS];

function wordsOf(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}

/** A resource's access rules are imported in one way, whatever the resource is. */
function weightOf(pattern: string): number {
  if (!pattern.includes('*')) return Number.POSITIVE_INFINITY;
  return pattern.length + (pattern.startsWith('*_iam_') ? 100 : 0);
}

function lookUp(type: string): ImportFacts {
  const catalog = CATALOGS.find(({ prefix }) => type.startsWith(prefix));
  if (!catalog) return { importable: true, idForm: undefined, unread: [], replacedFor: [] };
  const fitting = (types: string): string[] =>
    wordsOf(types).filter((pattern) => globMatcher(pattern)(type.slice(catalog.prefix.length)));
  const argumentsIn = (list: ImportCatalog['unread'] = []): string[] => {
    const all = list.flatMap(([types, names]) => (fitting(types).length > 0 ? wordsOf(names) : []));
    return [...new Map(all.map((entry) => [entry.replace(/[!=].*/, ''), entry])).values()];
  };
  const entries: [string | undefined, string][] = [[undefined, catalog.unimportable], ...Object.entries(catalog.ids)];
  const [best] = entries
    .flatMap(([idForm, types]) => fitting(types).map((pattern) => ({ idForm, weight: weightOf(pattern) })))
    .sort((a, b) => (a.weight === b.weight ? 0 : b.weight - a.weight));
  return {
    importable: !best || best.idForm !== undefined,
    idForm: best?.idForm,
    upsetBy: catalog.upsetBy?.find(([types]) => fitting(types).length > 0)?.[1],
    accepted: catalog.accepted?.find(([types]) => fitting(types).length > 0)?.[1],
    unread: argumentsIn(catalog.unread),
    replacedFor: argumentsIn(catalog.replacedFor),
  };
}

const known = new Map<string, ImportFacts>();

export function importFactsOf(type: string): ImportFacts {
  return getOrCreate(known, type, () => lookUp(type));
}
