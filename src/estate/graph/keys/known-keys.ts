import { compareText, unique } from '../../../base/collections.js';
import type { Diagnostic } from '../../../base/diagnostic.js';
import { hclString } from '../../../base/quote.js';
import type { InstanceKey } from '../../../terraform/address/address.js';
import { argumentOf, repetitionOf } from '../../../terraform/config/merge.js';
import type { Configuration } from '../../../terraform/config/model.js';
import { perEnvironment, rootResolver } from '../../../terraform/config/values.js';
import { whereIs } from '../../../terraform/hcl/position.js';
import { addressOf, unwrap } from '../../../terraform/hcl/query.js';
import { type Demand, NOTHING, ofEach } from '../../../terraform/references/demand.js';
import { forEachOf, keysInCode } from '../../../terraform/references/for-each.js';
import { referencesInValue } from '../../../terraform/references/references.js';
import type { StateInstance } from '../../../terraform/state/model.js';
import type { CodeSurvey } from '../from-code.js';
import { type Holding, isManaged } from '../holdings.js';

/** The key that an object has in the root's block, once pending moves are carried out. */
export function keyInRoot({ settled }: Holding, instance: StateInstance): InstanceKey {
  const [call] = settled.address.module;
  return call ? call.key : instance.key;
}

/** Each `for_each` block's keys, in any environment's state or values. Empty when neither shows them. */
export function knownKeys(config: Configuration, { code, holdings }: CodeSurvey): Map<string, string[]> {
  const resolvers = perEnvironment(config).map(rootResolver);
  const found = new Map<string, string[]>();
  for (const block of [...code.root.calls.keys(), ...code.root.resources.keys()]) {
    const collection = forEachOf(code, block)?.attribute.value;
    if (!collection) continue;
    const written = resolvers.flatMap((resolve) => keysInCode(code.root, collection, resolve) ?? []);
    const stored = (holdings.get(block) ?? []).flatMap((held) =>
      held.settled.instances.map((one) => keyInRoot(held, one)),
    );
    found.set(block, unique([...written, ...stored.filter((key) => typeof key === 'string')]).sort(compareText));
  }
  return found;
}

/** The names of the attributes whose values a demand needs. `id` and `arn` stand in for a whole object's. */
function attributesAsked(demand: Demand | undefined): string[] {
  if (!demand) return [];
  if (demand.all) return ['id', 'arn'];
  const named = [...demand.keys].flatMap(([name, inner]) => (inner.all ? [name] : attributesAsked(inner)));
  return [...named, ...attributesAsked(demand.each), ...attributesAsked(demand.splat)];
}

/**
 * The attribute that a block's keys are made from, if a provider chooses it. The code alone cannot tell, as most
 * functions hide which of their arguments end up in a key. So a key must also hold the attribute's present value.
 */
function chosenByProvider({ code, holdings }: CodeSurvey, block: string, keys: readonly string[]): string | undefined {
  const forEach = forEachOf(code, block);
  let found: string | undefined;
  const seeds = forEach ? referencesInValue(forEach.file, forEach.attribute.value, ofEach(NOTHING), '') : [];
  code.walk(seeds, ({ address, demand }) => {
    const resource = code.root.resources.get(address);
    const asked = code.isUnit(address) ? unique(attributesAsked(demand)) : [];
    // A module's outputs go by other names than the attributes behind them.
    const names = resource
      ? asked.filter((name) => !argumentOf(resource, name))
      : asked.length > 0
        ? ['id', 'arn']
        : [];
    const objects =
      names.length > 0 ? (holdings.get(address) ?? []).filter(isManaged).flatMap(({ instances }) => instances) : [];
    for (const object of objects) {
      const attributes = object.attributes();
      const name = names.find((one) => {
        const value = attributes[one];
        return (
          typeof value === 'string' && keys.some((key) => key === value || (value.length >= 8 && key.includes(value)))
        );
      });
      if (name) found ??= resource ? `${address}.${name}` : `an output of ${address}`;
    }
    return found === undefined;
  });
  return found;
}

/** Why a block cannot be parted by key, if it cannot. */
export function obstacleTo(survey: CodeSurvey, block: string, keys: readonly string[]): Diagnostic | undefined {
  const { code, companions } = survey;
  const declaration = code.declarationOf(block);
  const forEach = forEachOf(code, block);
  const refusal = (code: string, where: string, why: string, remedy: string): Diagnostic => ({
    code,
    where,
    cause: `${block} cannot be parted by key: ${why}.`,
    remedy,
  });
  if (!declaration)
    return refusal('keys-not-in-code', block, 'it is in the state but not in the code', 'Name it with no key.');
  const declared = whereIs(declaration.parts[0].file, declaration.parts[0].block);
  if (repetitionOf(declaration) === 'count') {
    const remedy = `Change it to for_each, with a block such as moved { from = ${block}[0], to = ${block}["a"] } for each instance. Apply that, and name the new keys.`;
    return refusal(
      'keys-count',
      declared,
      'it has count, and every root would number its instances from 0 again',
      remedy,
    );
  }
  if (!forEach) return refusal('keys-none', declared, 'it has no for_each', 'Name it with no key.');
  const { file, attribute } = forEach;
  const source = chosenByProvider(survey, block, keys);
  if (source) {
    const why = `its keys come from ${source}, which is unknown until apply. After a replacement, no root's list of keys would hold the new one`;
    const remedy = `Give it keys that are written in the code, with a block such as moved { from = ${block}[${hclString(keys[0] ?? '')}], to = ${block}["a"] } for each instance. Apply that, and name the new keys.`;
    return refusal('keys-unknown', whereIs(file, attribute), why, remedy);
  }
  if (file.syntax === 'json' && unwrap(attribute.value) === attribute.value) {
    const remedy = 'Move the value into a local, and write "for_each": "${local.NAME}". This changes no plan.';
    return refusal(
      'keys-json',
      whereIs(file, attribute),
      'its for_each is plain JSON, which cannot hold a filter',
      remedy,
    );
  }
  const imported = companions.get(block)?.find(({ block: { type, body } }) => {
    const address = type === 'import' ? addressOf(body, 'to') : undefined;
    return address && (address.module[0] ?? address.resource)?.key === undefined;
  });
  if (!imported) return undefined;
  const why = 'this import block computes the key that it imports to, so it belongs to no one root';
  return refusal(
    'keys-import',
    whereIs(imported.file, imported.block),
    why,
    'Apply the import, then delete the block.',
  );
}
