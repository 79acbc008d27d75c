import { getOrCreate } from '../../../base/collections.js';
import { type Diagnostic, throwIfAny } from '../../../base/diagnostic.js';
import { hclString, listed } from '../../../base/quote.js';
import { didYouMean } from '../../../base/suggest.js';
import { formatUnit, unitIdOf } from '../../../terraform/address/subject.js';
import { globMatcher } from '../../../terraform/catalog/glob.js';
import { globsOf, type Rules } from '../../rules/model.js';
import type { CodeSurvey } from '../from-code.js';
import type { Unit } from '../model.js';
import { obstacleTo } from './known-keys.js';

/** The address after `--by key:`. */
export function blockToCutBy({ by }: Rules): string | undefined {
  return by.startsWith('key:') ? by.slice('key:'.length) : undefined;
}

export function namesKeys(rules: Rules): boolean {
  return blockToCutBy(rules) !== undefined || globsOf(rules).some(({ pattern }) => /\[("|\d+\])/.test(pattern));
}

/** Whether a glob matches a block, or one key of it, by its address in the new root or in the monolith. */
export function matches(pattern: string, { address, formerAddress = address }: Unit, key?: string): boolean {
  return [address, formerAddress].some((block) => globMatcher(pattern)(formatUnit(block, key)));
}

/** The keys that the rules name, by block. A glob that names none is left for placement to report. */
export function namedKeys(
  survey: CodeSurvey,
  known: ReadonlyMap<string, readonly string[]>,
  rules: Rules,
): Map<string, Set<string>> {
  const { units } = survey.estate;
  const named = new Map<string, Set<string>>();
  const problems: Diagnostic[] = [];
  const add = ({ address }: Unit, keys: readonly string[]): void => {
    const own = getOrCreate(named, address, () => new Set<string>());
    for (const key of keys) own.add(key);
  };
  const unitCalled = (block: string): Unit | undefined =>
    units.find((unit) => unit.address === block || unit.formerAddress === block);

  for (const { pattern, where, isEarlier } of globsOf(rules)) {
    if (pattern.includes('*') && pattern.includes('["')) {
      for (const unit of units) {
        const keys = known.get(unit.address)?.filter((key) => matches(pattern, unit, key)) ?? [];
        if (keys.length > 0) add(unit, keys);
      }
      continue;
    }
    const { block, key } = unitIdOf(pattern);
    const unit = key === undefined ? undefined : unitCalled(block);
    if (!unit || key === undefined) continue;
    const keys = known.get(unit.address) ?? [];
    // With no state, computed keys cannot be checked.
    if (keys.includes(key) || keys.length === 0) add(unit, [key]);
    else if (!isEarlier) {
      const remedy = `${didYouMean(key, keys)}Its keys are ${listed(keys.map(hclString), 10)}.`;
      problems.push({ code: 'pin-matches-nothing', where, cause: `${block} has no key ${hclString(key)}.`, remedy });
    }
  }

  const cutBy = blockToCutBy(rules);
  const unit = cutBy === undefined ? undefined : (unitCalled(cutBy) ?? unitCalled(`module.${cutBy}`));
  if (unit) add(unit, known.get(unit.address) ?? []);
  const refuse = (cause: string, remedy: string): number =>
    problems.push({ code: 'nothing-to-cut-by', where: '--by', cause, remedy });
  if (cutBy !== undefined && !unit) {
    const choices = known.size > 0 ? `These have one: ${listed([...known.keys()], 10)}.` : 'This root has none.';
    refuse(
      `There is no ${cutBy}.`,
      `${didYouMean(cutBy, [...known.keys()])}Name a resource or a module call that has for_each, with no key. ${choices}`,
    );
  } else if (unit && known.get(unit.address)?.length === 0) {
    refuse(
      `${unit.address} has no keys in the state, and the code does not spell any out.`,
      'Apply it first, and give statesplit the state.',
    );
  }
  throwIfAny([
    ...problems,
    ...[...named.keys()].flatMap((block) => obstacleTo(survey, block, known.get(block) ?? []) ?? []),
  ]);
  return named;
}
