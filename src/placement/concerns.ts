import { groupBy, sum } from '../base/collections.js';
import { formatPlace } from '../base/diagnostic.js';
import { at } from '../base/digraph.js';
import type { Notice } from '../base/notice.js';
import { counted, listed } from '../base/quote.js';
import { didYouMean } from '../base/suggest.js';
import { findChains, formatStep } from './chain.js';
import { addressOf } from './graph.js';
import { drawnAwayBy, gotWish, type Outcome } from './reasons.js';
import { LARGE_ROOT, largestCrowd, type Relief } from './relieve.js';

/** Up to this many get a notice each. More are counted by component. */
const MOST_DETAILED = 6;
const LONGEST_CHAIN = 8;
/** In a large root, a component with this share of the units is worth a warning. */
const LOPSIDED = 0.8;

function whereIs({ terms }: Outcome, unit: number): string {
  const { place, address } = at(terms.graph.units, unit);
  return place ? formatPlace(place) : address;
}

function movedAnchors(outcome: Outcome): Notice[] {
  const { terms, wishes, components } = outcome;
  const { graph, pins, ties } = terms;
  const moved = [...components.keys()].filter((unit) => wishes[unit]?.anchor && !pins[unit] && !gotWish(outcome, unit));
  const remedy = 'Remove one of the references on the cycle, or pin the unit to have others give way instead.';
  if (moved.length > MOST_DETAILED) {
    return Array.from(
      groupBy(moved, (unit) => at(components, unit)),
      ([component, units]) => ({
        kind: 'anchor-moved',
        level: 'warning',
        component,
        message: `To break a cycle, ${component} takes in ${listed(
          units.map((unit) => addressOf(graph, unit)),
          3,
        )}.`,
        remedy: `statesplit explain ${addressOf(graph, at(units, 0))} shows the cycle.`,
      }),
    );
  }
  return moved.map((unit) => {
    const home = wishes[unit]?.component;
    const stays = (other: number): boolean =>
      pins[other] !== undefined || (wishes[other]?.anchor === true && gotWish(outcome, other));
    const claims = components.map((component, other) => (other === unit ? home : stays(other) ? component : undefined));
    const chain = findChains(graph, ties, claims)[0] ?? [];
    const steps = chain.length <= LONGEST_CHAIN ? `: ${chain.map(formatStep).join('; ')}` : '';
    const why =
      chain.length > 0
        ? `In ${home} it would make a cycle${steps}`
        : `No way to keep it in ${home} without a cycle was found`;
    return {
      kind: 'anchor-moved',
      level: 'warning',
      where: whereIs(outcome, unit),
      component: components[unit],
      message: `${addressOf(graph, unit)} is in ${components[unit]}. ${why}.`,
      remedy,
    };
  });
}

function partedAttachments(outcome: Outcome): Notice[] {
  const { terms, components } = outcome;
  const { graph, parents, pins } = terms;
  const parted = [...components.keys()].flatMap((unit) => {
    const parent = parents[unit] ?? unit;
    return pins[unit] || components[parent] === components[unit] ? [] : [{ unit, parent }];
  });
  const remedy = 'To have others give way instead, list the two under together in the rules.';
  if (parted.length > MOST_DETAILED) {
    const names = parted.map(({ unit, parent }) => `${addressOf(graph, unit)} (from ${addressOf(graph, parent)})`);
    const message = `${counted(parted.length, 'attachment')} could not stay with a parent without a cycle or a broken rule: ${listed(names, 3)}.`;
    return [{ kind: 'placement', level: 'info', message, remedy }];
  }
  return parted.map(({ unit, parent }) => {
    const why = drawnAwayBy(outcome, unit, parent) ?? 'the rules allow no other place';
    return {
      kind: 'placement',
      level: 'info',
      where: whereIs(outcome, unit),
      component: components[unit],
      message: `${addressOf(graph, unit)} is in ${components[unit]}, apart from ${addressOf(graph, parent)} in ${components[parent]}: ${why}.`,
      remedy,
    };
  });
}

function singleComponent({ terms: { graph, rules, inseparable }, components }: Outcome): Notice[] {
  if (components.length === 0 || components.some((component) => component !== components[0])) return [];
  const calls = graph.units.filter((unit) => unit.kind === 'module');
  const ways = [...(calls.length > 1 ? ['module'] : []), 'file', 'cluster'].filter((way) => way !== rules.by);
  const remedy =
    inseparable.groups.length > 1
      ? `Try ${ways.map((way) => `--by ${way}`).join(' or ')}, see them side by side with --compare, or name components with --pin 'GLOB=NAME'.`
      : calls[0]
        ? `Split the contents of a local module with --open ${calls[0].address}.`
        : 'The root holds nothing that can be parted.';
  return [
    {
      kind: 'placement',
      level: 'warning',
      message: `Everything lands in ${components[0]}, so nothing is split.`,
      remedy,
    },
  ];
}

function lopsided({ terms, components }: Outcome): Notice[] {
  const { graph, rules } = terms;
  if (rules.by !== 'layer' || components.length < LARGE_ROOT) return [];
  const { component, units } = largestCrowd(terms, components);
  if (components.every((name) => name === component) || units.length <= LOPSIDED * components.length) return [];
  const ways = [
    ...(graph.units.some((unit) => unit.place) ? ['--by file'] : []),
    '--by cluster',
    'maxInstances in the rules',
  ];
  return [
    {
      kind: 'placement',
      level: 'warning',
      component,
      message: `${component} holds ${units.length} of ${components.length} units: most of this root is one layer.`,
      remedy: `To cut it further, try ${ways.join(', ')}. --compare shows the ways side by side.`,
    },
  ];
}

function idleRules({ terms: { graph, rules }, components }: Outcome): Notice[] {
  const written = new Set(components);
  const notices = rules.components
    .filter(
      ({ name, keep, backend, maxInstances }) =>
        !written.has(name) && (keep || maxInstances || Object.keys(backend).length > 0),
    )
    .map(
      ({ name }): Notice => ({
        kind: 'placement',
        level: 'warning',
        message: `Nothing lands in ${name}, so its settings in the rules have no effect.`,
        remedy: `${didYouMean(name, written)}Give it units, files, tags or categories, or remove it.`,
      }),
    );
  const limited = rules.maxInstances !== undefined || rules.components.some(({ maxInstances }) => maxInstances);
  if (limited && sum(graph.units, (unit) => unit.instances) === 0) {
    const remedy = 'Plan with the state to have the limit applied.';
    notices.push({
      kind: 'placement',
      level: 'warning',
      message: 'maxInstances has no effect: no instances are known.',
      remedy,
    });
  }
  return notices;
}

export function reliefNotices({ arrangement: { terms }, added }: Relief): Notice[] {
  if (!added) return [];
  const { layers, crowd } = added;
  const components = layers.length > 1 ? 'components of their own' : 'a component of its own';
  return [
    {
      kind: 'placement',
      level: 'info',
      message: `${crowd.component} would hold ${crowd.units.length} of ${terms.graph.units.length} units, so ${listed(layers, layers.length)} became ${components}.`,
      remedy: `To choose the layers yourself, edit --components ${terms.rules.layers?.join(',')}.`,
    },
  ];
}

/** What the operator should know about a placement before signing it. */
export function concernsOf(outcome: Outcome): Notice[] {
  return [
    ...singleComponent(outcome),
    ...lopsided(outcome),
    ...movedAnchors(outcome),
    ...partedAttachments(outcome),
    ...idleRules(outcome),
  ];
}
