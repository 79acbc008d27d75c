import type { z } from 'zod';
import { type Diagnostic, StatesplitError, throwIfAny } from '../../base/diagnostic.js';
import { counted, hclString } from '../../base/quote.js';
import { decodeText } from '../../base/text.js';
import { parseJsonValue } from '../../terraform/hcl/parse-json-value.js';
import type { SplitPlan } from './model.js';
import { PLAN_FORMAT_VERSION, planSchema } from './schema.js';

const MAKE_ONE = 'Make one with `statesplit plan --format json --out plan.json`.';
const MAKE_AGAIN = 'Make the plan again. To change a split, use --pin or statesplit.yaml, and do not edit the plan.';
const MOST_FAULTS = 20;

/** Other JSON files that lie near a plan, by a key that gives each away. */
const LOOKALIKES: readonly (readonly [string, string])[] = [
  ['lineage', 'a state'],
  ['format_version', "the output of the engine's `show -json`"],
  ['findings', 'the output of `statesplit check`'],
  ['engine', 'migration.json, which lies beside plan.json'],
];

/** Reads a stored plan. No error quotes a value from the file, which might be a state given by mistake. */
export function parsePlan(bytes: Uint8Array, name: string): SplitPlan {
  const json = readJson(bytes, name);
  requireOurFormat(json, name);
  const parsed = planSchema.safeParse(json);
  const faults = parsed.success ? contradictions(parsed.data) : parsed.error.issues.map(explain);
  const rest = faults.length - MOST_FAULTS;
  const causes = [...faults.slice(0, MOST_FAULTS), ...(rest > 0 ? [`It has ${counted(rest, 'more fault')}.`] : [])];
  throwIfAny(causes.map((cause): Diagnostic => ({ code: 'plan-invalid', where: name, cause, remedy: MAKE_AGAIN })));
  return parsed.data as SplitPlan;
}

function notAPlan(where: string, cause: string): StatesplitError {
  return new StatesplitError({ code: 'not-a-plan', where, cause, remedy: MAKE_ONE });
}

function readJson(bytes: Uint8Array, name: string): Readonly<Record<string, unknown>> {
  if (bytes[0] === 0x50 && bytes[1] === 0x4b)
    throw notAPlan(name, "This is one of the engine's plans, not statesplit's.");
  const text = decodeText(bytes, name);
  if (text.trim() === '') throw notAPlan(name, 'The file is empty.');
  if (!text.trimStart().startsWith('{')) throw notAPlan(name, 'This is not a plan in JSON.');
  try {
    return JSON.parse(text);
  } catch {
    // Our own reader is slower, but names the line and quotes nothing.
    parseJsonValue(name, text);
    throw notAPlan(name, 'This is not valid JSON.');
  }
}

function requireOurFormat(json: Readonly<Record<string, unknown>>, name: string): void {
  const { formatVersion } = json;
  const lookalike = 'summary' in json && 'components' in json ? undefined : LOOKALIKES.find(([key]) => key in json);
  if (lookalike) throw notAPlan(name, `This is not a statesplit plan but ${lookalike[1]}.`);
  if (formatVersion === undefined) throw notAPlan(name, 'This is not a statesplit plan: it has no formatVersion.');
  if (typeof formatVersion === 'number' && formatVersion > PLAN_FORMAT_VERSION) {
    throw new StatesplitError({
      code: 'plan-too-new',
      where: name,
      cause: `A newer statesplit wrote this plan: it has formatVersion ${formatVersion}, and this release reads ${PLAN_FORMAT_VERSION}.`,
      remedy: 'Upgrade statesplit, or make the plan again with this release.',
    });
  }
}

function explain(issue: z.core.$ZodIssue): string {
  const path = issue.path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`)).join('');
  const field = path.slice(1);
  switch (issue.code) {
    case 'invalid_type':
      return `${field} is missing, or is not of type ${issue.expected}.`;
    case 'invalid_value':
      return `${field} must be ${issue.values.map((value) => JSON.stringify(value)).join(' or ')}.`;
    default:
      return `${field} has a value that is not allowed.`;
  }
}

/** What a schema cannot say: each unit has one home, and every name points at something. */
function contradictions({ components, units, crossEdges }: SplitPlan): string[] {
  const faults: string[] = [];
  const earlier = new Set<string>();
  const homes = new Map<string, string>();
  for (const { name, dependsOn, units: addresses } of components) {
    if (earlier.has(name)) faults.push(`Two components are called ${name}.`);
    for (const other of dependsOn.filter((candidate) => !earlier.has(candidate))) {
      faults.push(`${name} depends on ${hclString(other)}, which does not come before it.`);
    }
    earlier.add(name);
    for (const address of addresses) {
      if (homes.has(address)) faults.push(`${hclString(address)} is in both ${homes.get(address)} and ${name}.`);
      homes.set(address, name);
    }
  }
  const stated = new Map(units.map(({ address, component }) => [address, component]));
  for (const address of new Set([...homes.keys(), ...stated.keys()])) {
    if (homes.get(address) === stated.get(address)) continue;
    faults.push(`components and units disagree on where ${hclString(address)} goes.`);
  }
  for (const address of new Set(crossEdges.flatMap(({ from, to }) => [from, to]))) {
    if (!homes.has(address) && !stated.has(address))
      faults.push(`A cross-edge names ${hclString(address)}, which is no unit.`);
  }
  return faults;
}
