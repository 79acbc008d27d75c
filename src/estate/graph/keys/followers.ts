// A block that iterates over the same keys as a parted one is parted with it, and each key stays with its counterpart.

import { groupBy, reachable } from '../../../base/collections.js';
import type { Notice } from '../../../base/notice.js';
import { formatUnit } from '../../../terraform/address/subject.js';
import { globMatcher } from '../../../terraform/catalog/glob.js';
import { textOf } from '../../../terraform/hcl/position.js';
import type { Code } from '../../../terraform/references/code.js';
import { forEachOf, readsByOwnKey, referencesInForEach } from '../../../terraform/references/for-each.js';
import { globsOf, type Rules } from '../../rules/model.js';
import { referencesOfUnit } from '../companions.js';
import type { CodeSurvey } from '../from-code.js';
import type { Tie, Unit } from '../model.js';
import { obstacleTo } from './known-keys.js';
import { matches } from './named-keys.js';

type Keys = ReadonlyMap<string, readonly string[]>;
type NamedKeys = ReadonlyMap<string, ReadonlySet<string>>;

export interface Following {
  /** The keys of each block that become units. */
  readonly keys: NamedKeys;
  readonly ties: readonly Tie[];
  readonly notices: readonly Notice[];
}

function haveSameKeys(code: Code, known: Keys, a: string, b: string): boolean {
  const [ofA, ofB] = [new Set(known.get(a)), known.get(b) ?? []];
  const shared = ofB.filter((key) => ofA.has(key)).length;
  if (shared === 0 && ofA.size > 0 && ofB.length > 0) return false;
  if (shared > 0 && shared === ofA.size && shared === ofB.length) return true;
  const reads = (from: string, to: string): boolean =>
    [...readsByOwnKey(code, from)].some(({ address, kind }) => address === to && kind !== 'order');
  const [textA, textB] = [a, b]
    .map((block) => forEachOf(code, block))
    .map((one) => one && textOf(one.file, one.attribute.value));
  if (textA === textB || reads(a, b) || reads(b, a)) return true;
  const sources = new Set([a, ...referencesInForEach(code, a).map(({ address }) => address)]);
  return (
    shared > 0 && [b, ...referencesInForEach(code, b).map(({ address }) => address)].some((one) => sources.has(one))
  );
}

/** Whether the rules say where a block, or one key of it, goes. */
function isPlaced(rules: Rules, unit: Unit, key?: string): boolean {
  const byLabel = rules.components.some(({ files, tags }) => {
    const wanted = Object.entries(tags);
    const inFile = files.some(({ pattern }) => unit.place && globMatcher(pattern)(unit.place.file));
    return inFile || (wanted.length > 0 && wanted.every(([name, value]) => unit.tag(name) === value));
  });
  return byLabel || globsOf(rules).some(({ pattern }) => matches(pattern, unit, key));
}

/**
 * A follower that cannot stay with its counterparts, and why: one member of the group reads every key of another,
 * directly or not, so their roots would all read each other.
 */
function followerOnCycle(
  { code, companions, estate }: CodeSurvey,
  group: ReadonlySet<string>,
  named: NamedKeys,
): [block: string, cause: string] | undefined {
  const edges = groupBy(estate.edges, ({ from }) => from);
  for (const reader of group) {
    const byOwnKey = readsByOwnKey(code, reader);
    const others = referencesOfUnit(code, companions, reader).filter(
      (one) => !byOwnKey.has(one) || !group.has(one.address),
    );
    const read = reachable([...code.unitsReachedFrom(others)], (unit) => (edges.get(unit) ?? []).map(({ to }) => to));
    const target = [...group].find((block) => read.has(block) && !(named.has(block) && named.has(reader)));
    if (target)
      return [named.has(reader) ? target : reader, `${reader} depends on more keys of ${target} than its own.`];
  }
  return undefined;
}

export function withFollowers(survey: CodeSurvey, known: Keys, named: NamedKeys, rules: Rules): Following {
  const units = new Map(survey.estate.units.map((unit) => [unit.address, unit]));
  const placed = (block: string, key?: string): boolean => isPlaced(rules, units.get(block) as Unit, key);
  const free = new Set([...known.keys()].filter((block) => named.has(block) || !placed(block)));
  const keys = new Map<string, ReadonlySet<string>>();
  const ties: Tie[] = [];
  const notices: Notice[] = [];
  const staysWhole = (block: string, cause: string): void => {
    free.delete(block);
    notices.push({
      kind: 'placement',
      level: 'info',
      where: block,
      message: `${block} has the same keys as a parted block, but stays whole. ${cause}`,
    });
  };
  const groupOf = (leader: string): Set<string> => {
    const group = reachable([leader], (block) =>
      [...free].filter((other) => haveSameKeys(survey.code, known, block, other)),
    );
    const followers = [...group].filter((block) => !named.has(block));
    const blocked = followers.flatMap((block) => {
      const obstacle = obstacleTo(survey, block, known.get(block) ?? []);
      return obstacle ? [[block, obstacle.cause] as const] : [];
    });
    const cycle = blocked.length > 0 ? undefined : followerOnCycle(survey, group, named);
    for (const [block, cause] of cycle ? [cycle] : blocked) staysWhole(block, cause);
    return cycle || blocked.length > 0 ? groupOf(leader) : group;
  };

  for (const leader of named.keys()) {
    if (keys.has(leader)) continue;
    const group = [...groupOf(leader)];
    const all = new Set(group.flatMap((block) => [...(named.get(block) ?? [])]));
    // A block that is placed as a whole keeps the keys that only others have named.
    for (const block of group) keys.set(block, (placed(block) && named.get(block)) || all);
    for (const key of [undefined, ...all]) {
      const members = group.filter((block) => key === undefined || keys.get(block)?.has(key));
      const first = members.find((block) => placed(block, key)) ?? members[0];
      const tied = members.filter((block) => block === first || !placed(block, key));
      const because = 'they iterate over the same keys. A pin on one of the blocks keeps that one whole';
      if (tied.length > 1) ties.push({ units: tied.map((block) => formatUnit(block, key)), because });
    }
    for (const block of group) free.delete(block);
  }
  return { keys, ties, notices };
}
