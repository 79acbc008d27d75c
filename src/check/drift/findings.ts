import type { Finding } from '../../base/findings.js';
import { keyless } from '../../terraform/address/parse.js';
import { overlaps } from '../../terraform/state/value-path.js';
import { abridged } from '../finding-list.js';
import { changedFindings, driftSeverity, goneFinding } from './changed-outside.js';
import { type DriftContext, type DriftInputs, driftContext } from './context.js';
import { describeDifference, differencesOf } from './differences.js';
import { type Action, actionOf, isDestructive, objectName, type ResourceChange } from './engine-plan.js';

const VERBS: Readonly<Record<Action, string>> = {
  create: 'create it',
  update: 'update it',
  replace: 'destroy and replace it',
  delete: 'destroy it',
  forget: 'drop it from the state',
  import: 'import it',
  move: 'rename it in the state',
};

/** Sorts all that a plan would do, and all that its refresh found, into drift and code not yet applied. */
export function driftFindings(inputs: DriftInputs): Finding[] {
  const context = driftContext(inputs);
  const drifts = (inputs.refreshed.resource_drift ?? []).filter(({ mode }) => mode === 'managed');
  const own = new Map(drifts.map((drift) => [objectName(drift), drift]));
  const causes = new Map([...context.changedData].map((address) => [address, 'gives another answer']));
  const findings: Finding[] = [];
  for (const drift of drifts) {
    const gone = actionOf(drift) === 'delete';
    findings.push(...(gone ? [goneFinding(drift, context)] : changedFindings(drift, context)));
    if (gone) causes.set(keyless(drift.address), 'gone');
    else if (differencesOf(drift.change).length > 0 && !causes.has(keyless(drift.address))) {
      causes.set(keyless(drift.address), 'changed');
    }
  }
  for (const [name, planned] of context.planned) {
    findings.push(...plannedFindings(planned, own.get(name), causes, context));
  }
  return [...findings, ...outputFindings(context)];
}

function plannedFindings(
  planned: ResourceChange,
  drift: ResourceChange | undefined,
  causes: ReadonlyMap<string, string>,
  context: DriftContext,
): Finding[] {
  const reads = context.dependenciesOf(planned.address).filter((address) => causes.has(address));
  const readsChangedData = reads.some((address) => context.changedData.has(address));
  const inBoth = context.plannedByCode.get(objectName(planned));
  // Both plans read data sources anew. Such a change can only be an update or a replacement.
  const followsData = inBoth && readsChangedData && ['update', 'replace'].includes(actionOf(inBoth) ?? '');
  const byCode = followsData ? undefined : inBoth;
  const pending = byCode ? [pendingFinding(byCode)] : [];
  if (drift && actionOf(drift) === 'delete') return pending;

  const explained = [drift, byCode].flatMap((entry) => (entry ? differencesOf(entry.change) : []));
  const fields = differencesOf(planned.change);
  const rest = fields.filter(({ path }) => !explained.some((field) => overlaps(field.path, path)));
  const accountedFor = byCode !== undefined || rest.length < fields.length;
  const worsened = byCode !== undefined && isDestructive(actionOf(planned)) && !isDestructive(actionOf(byCode));
  if (accountedFor && (reads.length === 0 || (rest.length === 0 && !worsened))) return pending;

  const action = actionOf(planned) ?? 'update';
  const cause =
    reads.length > 0 ? 'It reads something that has vanished or changed' : 'Its plan changes with a refresh';
  const dependent: Finding = {
    code: 'drift-dependent',
    severity: driftSeverity(planned.type, action),
    where: objectName(planned),
    message: `${cause}. The next apply would ${VERBS[action]}.`,
    details: [
      ...abridged(reads.map((address) => `reads ${address} (${causes.get(address)})`)),
      ...abridged(rest.map(describeDifference)),
    ],
    remedy: 'Settle the drift of what it reads first, then review a plan before you apply.',
  };
  return [...pending, dependent];
}

function pendingFinding(byCode: ResourceChange): Finding {
  const action = actionOf(byCode) ?? 'update';
  return {
    code: 'pending-change',
    severity: isDestructive(action) ? 'high' : 'medium',
    where: objectName(byCode),
    message: `The code or its variables have a change that is not applied. The next apply would ${VERBS[action]}.`,
    details: abridged(differencesOf(byCode.change).map(describeDifference)),
    remedy: 'Apply it, or take it out of the code. A migration starts only from a plan with no changes.',
  };
}

function outputFindings({ refreshed, unrefreshed, changedData }: DriftContext): Finding[] {
  return Object.entries(refreshed.output_changes ?? {}).flatMap(([name, change]): Finding[] => {
    if (!actionOf({ change })) return [];
    const withoutRefresh = unrefreshed.output_changes?.[name];
    const byCode = withoutRefresh && actionOf({ change: withoutRefresh });
    const pending = byCode && (byCode !== 'update' || changedData.size === 0);
    return [
      {
        code: pending ? 'pending-change' : 'drift-dependent',
        severity: 'low',
        where: `output.${name}`,
        message: `The stored output is out of date, since ${pending ? 'a change is not applied' : 'what it reads has changed'}.`,
        details: [],
        remedy: 'Apply, so that roots that read this output get the current value.',
      },
    ];
  });
}
