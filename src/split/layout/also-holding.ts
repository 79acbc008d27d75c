import type { Code } from '../../terraform/references/code.js';
import { ALL, unite } from '../../terraform/references/demand.js';
import type { Reference } from '../../terraform/references/references.js';
import type { Contents } from './contents.js';

/** Adds the providers, variables, locals and data sources that generated code refers to. They must read no unit. */
export function alsoHolding(code: Code, contents: Contents, seeds: readonly Reference[]): Contents {
  if (seeds.length === 0 || code.unitsReachedFrom(seeds).size > 0) return contents;
  const held = new Map(contents.held);
  const references = new Set(contents.references);
  code.walk(seeds, (reference) => {
    const { address, demand } = reference;
    references.add(reference);
    if (code.root.locals.has(address)) held.set(address, unite(held.get(address) ?? demand, demand));
    else if (code.declarationOf(address)) held.set(address, ALL);
    return true;
  });
  return { ...contents, held, references: [...references] };
}
