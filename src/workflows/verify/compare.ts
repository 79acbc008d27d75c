import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../base/collections.js';
import { parseExactly } from '../../terraform/state/values.js';
import type { RawOutput } from '../../terraform/state/write.js';
import type { Difference, Verdict } from './model.js';
import type { EnginePlan } from './read-plan.js';

/** A root's changes, each marked if the monolith plans the very same. */
export function resourceDifferences({ changes }: EnginePlan, baseline: EnginePlan | undefined): Difference[] {
  const existing = new Set(baseline?.changes.map(({ storedAs, digest }) => `${digest} ${storedAs}`));
  return changes.map(({ address, storedAs, action, attributes, digest }) => ({
    address,
    action,
    attributes,
    existing: existing.has(`${digest} ${storedAs}`),
  }));
}

/** The monolith's outputs that no root keeps with the same value, type and sensitivity. */
export function outputDifferences(
  stored: readonly RawOutput[],
  plans: readonly EnginePlan[],
  baseline: EnginePlan | undefined,
): Difference[] {
  const planned = groupBy(
    plans.flatMap(({ outputs }) => outputs),
    ({ name }) => name,
  );
  const unknown = new Set(plans.flatMap(({ unknownOutputs }) => unknownOutputs));
  return stored.flatMap((output) => {
    const { name } = output;
    const candidates = planned.get(name) ?? [];
    if (candidates.some((candidate) => differingParts(output, candidate).length === 0)) return [];
    const action = unknown.has(name) ? 'unknown' : candidates.length > 0 ? 'update' : 'lost';
    const before = baseline?.outputs.find((candidate) => candidate.name === name);
    const existing = before
      ? candidates.some((candidate) => differingParts(before, candidate).length === 0)
      : baseline !== undefined && (baseline.unknownOutputs.includes(name) ? action !== 'lost' : action === 'lost');
    const attributes = action === 'update' && candidates[0] ? differingParts(output, candidates[0]) : [];
    return [{ address: `output.${name}`, action, attributes, existing }];
  });
}

export function differencesOf({ roots, outputs }: Pick<Verdict, 'roots' | 'outputs'>): Difference[] {
  return [...roots.flatMap(({ differences }) => differences), ...(outputs?.differences ?? [])];
}

/** It passes when every root has a plan, and nothing would change that is not allowed to. */
export function judged(verdict: Omit<Verdict, 'passed'>): Verdict {
  const { mismatches, roots, allowsExisting } = verdict;
  const passed =
    mismatches.length === 0 &&
    roots.every(({ failure }) => failure === undefined) &&
    differencesOf(verdict).every(({ existing }) => existing && allowsExisting);
  return { ...verdict, passed };
}

function differingParts(a: RawOutput, b: RawOutput): string[] {
  const parts = (['value', 'type'] as const).filter(
    (part) => !isDeepStrictEqual(parseExactly(a[part]), parseExactly(b[part])),
  );
  return a.sensitive === b.sensitive ? parts : [...parts, 'sensitivity'];
}
