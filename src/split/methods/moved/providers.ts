import { compareText, groupBy, unique } from '../../../base/collections.js';
import type { Diagnostic } from '../../../base/diagnostic.js';
import { providerName, subjectOf } from '../../../terraform/address/subject.js';
import { argumentOf } from '../../../terraform/config/merge.js';
import type { Module } from '../../../terraform/config/model.js';
import { literalValue } from '../../../terraform/hcl/literal.js';
import { whereIs } from '../../../terraform/hcl/position.js';
import { attributeOf, blocksOf, valueUnder } from '../../../terraform/hcl/query.js';
import { sourceOf } from '../../../terraform/references/providers.js';
import type { Contents } from '../../layout/contents.js';

export interface ChildProviders {
  readonly required: readonly { readonly name: string; readonly source: string; readonly aliases: string }[];
  /** The parent's provider blocks, which keep their names in the child. */
  readonly passed: readonly string[];
  readonly problems: readonly Diagnostic[];
}

/** The source as the user wrote it, since it may name a host. */
function writtenSource(root: Module, name: string): string {
  const lists = root.settings.flatMap(({ block }) => blocksOf(block.body, 'required_providers'));
  const written = lists.flatMap(({ body }) => attributeOf(body, name) ?? []).at(-1);
  const source = written && valueUnder(written.value, 'source');
  return String((source && literalValue(source)) ?? sourceOf(root, name));
}

/** Provider blocks stay in the root. A child declares the ones it uses, and its call hands them over. */
export function providersOfChild(root: Module, { references }: Contents): ChildProviders {
  // The built-in provider has to be declared only for its functions.
  const used = references.filter(
    ({ kind, address }) => kind === 'function' || (kind === 'provider' && address !== 'provider.terraform'),
  );
  const addresses = unique(used.map(({ address }) => address)).sort(compareText);
  const names = addresses.map(providerName);
  const declared = addresses.flatMap((address) => root.providers.get(address) ?? []);
  return {
    required: Array.from(
      groupBy(addresses, (address) => subjectOf(address).name),
      ([name, uses]) => ({
        name,
        source: writtenSource(root, name),
        aliases: uses
          .map(providerName)
          .filter((use) => use !== name)
          .join(', '),
      }),
    ),
    // A `providers` map ends inheritance, so with any alias it lists every block. Naming one that has none is an error.
    passed: addresses.some((address) => subjectOf(address).alias)
      ? names.filter((name) => root.providers.has(`provider.${name}`))
      : [],
    problems: declared
      .filter((provider) => argumentOf(provider, 'for_each'))
      .map(({ address, parts: [{ file, block }] }) => ({
        code: 'provider-for-each-in-child',
        where: whereIs(file, block),
        cause: `${address} has for_each, and a module can be given only one instance of a provider at a time.`,
        remedy: 'Use --method state-mv, which copies the provider block into each root.',
      })),
  };
}
