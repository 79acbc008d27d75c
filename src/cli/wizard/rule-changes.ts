import { groupBy, unique } from '../../base/collections.js';
import { collecting } from '../../base/diagnostic.js';
import type { Estate, Unit } from '../../estate/graph/model.js';
import {
  type ComponentRule,
  emptyComponent,
  type Glob,
  RULES_FILE_NAME,
  type Rules,
} from '../../estate/rules/model.js';
import { homesOfCategories } from '../../placement/by-layer.js';
import { constraintsOf } from '../../placement/constraints.js';
import { unitMatcher } from '../../placement/matching.js';
import type { Assignment } from '../../placement/moves.js';

const glob = (pattern: string): Glob => ({ pattern, where: RULES_FILE_NAME });

export function ruleOf(rules: Rules, name: string): ComponentRule {
  return rules.components.find((rule) => rule.name === name) ?? emptyComponent(name);
}

function saysNothing({ units, files, tags, categories, maxInstances, keep, backend }: ComponentRule): boolean {
  return !keep && maxInstances === undefined && [units, files, tags, categories, backend].every(isEmpty);
}

function isEmpty(collection: object): boolean {
  return Object.keys(collection).length === 0;
}

/** Changes one component's entry, adding it if need be and dropping it once it says nothing. */
export function withComponent(rules: Rules, name: string, change: Partial<ComponentRule>): Rules {
  const changed = { ...ruleOf(rules, name), ...change };
  const listed = rules.components.some((rule) => rule.name === name);
  const all = listed
    ? rules.components.map((rule) => (rule.name === name ? changed : rule))
    : [...rules.components, changed];
  return { ...rules, components: all.filter((rule) => rule !== changed || !saysNothing(rule)) };
}

export function withoutPatterns(rules: Rules, drops: (pattern: string, component: string) => boolean): Rules {
  return rules.components.reduce((result, { name, units }) => {
    const kept = units.filter(({ pattern }) => !drops(pattern, name));
    return kept.length === units.length ? result : withComponent(result, name, { units: kept });
  }, rules);
}

function withPatterns(rules: Rules, name: string, patterns: readonly string[]): Rules {
  const { units } = ruleOf(rules, name);
  const listed = new Set(units.map(({ pattern }) => pattern));
  return withComponent(rules, name, { units: [...units, ...patterns.filter((text) => !listed.has(text)).map(glob)] });
}

/** Lists each unit by its exact address, which beats every glob, under the component that `assignment` gives it. */
export function withPinned(rules: Rules, units: readonly Unit[], assignment: Assignment): Rules {
  const homes = new Map(
    units.flatMap(({ address, formerAddress = address }) =>
      [address, formerAddress].map((spelling) => [spelling, assignment.get(address)] as const),
    ),
  );
  const freed = withoutPatterns(rules, (pattern, component) => (homes.get(pattern) ?? component) !== component);
  const addresses = units.map(({ address }) => address);
  return [...groupBy(addresses, (address) => assignment.get(address) ?? '')].reduce(
    (result, [name, members]) => withPatterns(result, name, members),
    freed,
  );
}

/**
 * Turns `--pin` flags into entries of the file. They go in as typed where that pins every unit alike.
 * Where it does not, since a flag beats the file and an entry need not, the units they match are listed.
 */
export function withPinsFolded(estate: Estate, rules: Rules): Rules {
  if (rules.pins.length === 0) return rules;
  const wanted = constraintsOf(estate, rules).pins.map((pin) => pin?.component);
  const bare = { ...rules, pins: [] };
  const asTyped = rules.pins.reduce<Rules>(
    (result, { glob: { pattern }, component }) =>
      withPatterns(
        withoutPatterns(result, (other, owner) => other === pattern && owner !== component),
        component,
        [pattern],
      ),
    bare,
  );
  const got = collecting([], () => constraintsOf(estate, asTyped).pins);
  if (got?.every((pin, index) => pin?.component === wanted[index])) return asTyped;
  const matchers = rules.pins.map(({ glob: { pattern } }) => unitMatcher(pattern));
  const assignment = new Map(estate.units.map(({ address }, index) => [address, wanted[index] ?? '']));
  const matched = estate.units.filter((unit) => matchers.some((matches) => matches(unit)));
  return withPinned(bare, matched, assignment);
}

/** Writes down what the way to cut gives a component unasked, so that it carries over to another name. */
function spelledOut(rules: Rules, name: string, estate: Estate, assignment: Assignment): ComponentRule {
  const rule = ruleOf(rules, name);
  if (rules.by === 'layer') {
    const categories = [...homesOfCategories(rules)].flatMap(([category, home]) => (home === name ? category : []));
    return { ...rule, categories };
  }
  const mayOverlap = rules.components.some(
    ({ tags, files }) => !isEmpty(tags) || files.some(({ pattern }) => pattern.includes('*')),
  );
  if (rules.by !== 'file' || mayOverlap) return rule;
  const claimed = new Set(rules.components.flatMap(({ files }) => files.map(({ pattern }) => pattern)));
  const whole = [...groupBy(estate.units, ({ place }) => place?.file)].flatMap(([file, units]) =>
    file && !claimed.has(file) && units.every(({ address }) => assignment.get(address) === name) ? file : [],
  );
  return { ...rule, files: [...rule.files, ...whole.map(glob)] };
}

/** Gives all that the rules say of `from` to `into`, which may be a new name. Where both say something, `into` wins. */
export function withAbsorbed(rules: Rules, from: string, into: string, estate: Estate, assignment: Assignment): Rules {
  const source = spelledOut(rules, from, estate, assignment);
  const target = ruleOf(rules, into);
  const isRename = ![...assignment.values()].includes(into);
  const inherits = isRename && saysNothing(target);
  const keep = target.keep || source.keep;
  return withComponent({ ...rules, components: rules.components.filter(({ name }) => name !== from) }, into, {
    units: [...target.units, ...source.units],
    files: [...target.files, ...source.files],
    tags: isEmpty(target.tags) ? source.tags : target.tags,
    categories: unique([...target.categories, ...source.categories]),
    maxInstances: inherits ? source.maxInstances : target.maxInstances,
    keep,
    backend: inherits || (source.keep && !target.keep) ? source.backend : target.backend,
  });
}

/** Only one component can stay at the monolith's location, and it then has no location of its own. */
export function withKept(rules: Rules, name: string | undefined): Rules {
  const none = rules.components.reduce(
    (result, rule) => (rule.keep ? withComponent(result, rule.name, { keep: false }) : result),
    rules,
  );
  return name === undefined ? none : withComponent(none, name, { keep: true, backend: {} });
}
