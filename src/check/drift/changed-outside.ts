import type { Finding, Severity } from '../../base/findings.js';
import { globMatcher } from '../../terraform/catalog/glob.js';
import { formatPath, overlaps, type ValuePath } from '../../terraform/state/value-path.js';
import { abridged, matchesAddress } from '../finding-list.js';
import type { DriftContext } from './context.js';
import { type Difference, describeDifference, differencesOf } from './differences.js';
import { type Action, actionOf, isDestructive, objectName, type ResourceChange } from './engine-plan.js';
import { guardsAccess, isAutoscaled, isBookkeeping } from './field-kinds.js';

export function driftSeverity(type: string, action: Action | undefined): Severity {
  if (guardsAccess(type)) return 'critical';
  if (isDestructive(action)) return 'high';
  return action ? 'medium' : 'low';
}

/** Existence drift. */
export function goneFinding(drift: ResourceChange, context: DriftContext): Finding {
  const planned = context.planned.get(objectName(drift));
  const dependants = abridged(context.dependantsOf(drift.address));
  const elsewhere = abridged(context.readersElsewhere?.(drift.address) ?? []);
  return {
    code: 'drift-gone',
    severity: driftSeverity(drift.type, 'delete'),
    where: objectName(drift),
    message: `The object no longer exists. ${planned ? 'The next apply would create a new, empty one.' : 'The code no longer asks for it.'}`,
    details: [...dependants, ...elsewhere].map((address) => `dependant: ${address}`),
    remedy: planned
      ? 'Find out who deleted it. Restore and import it if it held data; otherwise apply to create it again, or remove it from the code.'
      : 'Run `apply -refresh-only` to drop it from the state.',
  };
}

function isIgnored(path: ValuePath, address: string, { rules }: DriftContext): boolean {
  const prefixes = path.map((_, depth) => formatPath(path.slice(0, depth + 1)));
  const spellings = prefixes.flatMap((prefix) => [prefix, prefix.replace(/\[\d+\]/g, '')]);
  return rules.ignore.some(
    ({ match, fields }) =>
      matchesAddress(match, address) &&
      fields.some((field) => spellings.some((spelling) => globMatcher(field)(spelling))),
  );
}

/** Configuration drift: at most one finding for the fields that matter, and one for the noise. */
export function changedFindings(drift: ResourceChange, context: DriftContext): Finding[] {
  const planned = context.planned.get(objectName(drift));
  const plannedFields = planned ? differencesOf(planned.change) : [];
  const isUndone = ({ path }: Difference): boolean => plannedFields.some((field) => overlaps(field.path, path));
  const changed = differencesOf(drift.change).filter(
    (field) =>
      isUndone(field) || !(isBookkeeping(field.path) || context.isManagedElsewhere(drift, String(field.path[0]))),
  );
  const action = planned && changed.some(isUndone) ? actionOf(planned) : undefined;
  // Whatever makes the engine destroy an object is not noise.
  const destroys = isDestructive(action) && !isDestructive(codeAction(drift, context));
  const isNoise = (field: Difference): boolean =>
    !(destroys && isUndone(field)) && (isAutoscaled(field.path) || isIgnored(field.path, drift.address, context));
  const real = changed.filter((field) => !isNoise(field));
  const noise = changed.filter((field) => isNoise(field) && isUndone(field));
  return [
    ...(real.length > 0 ? [changedFinding(drift, real, real.some(isUndone) ? action : undefined)] : []),
    ...(noise.length > 0 ? [noiseFinding(drift, noise)] : []),
  ];
}

function codeAction(drift: ResourceChange, { plannedByCode }: DriftContext): Action | undefined {
  const byCode = plannedByCode.get(objectName(drift));
  return byCode && actionOf(byCode);
}

function changedFinding(drift: ResourceChange, fields: readonly Difference[], action: Action | undefined): Finding {
  const outcome = isDestructive(action)
    ? 'would destroy and replace it'
    : action
      ? 'would undo that'
      : 'would leave it so';
  return {
    code: 'drift-changed',
    severity: driftSeverity(drift.type, action),
    where: objectName(drift),
    message: `The object was changed outside the code. The next apply ${outcome}.`,
    details: abridged(fields.map(describeDifference)),
    remedy: action
      ? 'Find out who changed it. To keep the change, write it into the code; to undo it, apply.'
      : 'Find out who changed it. To keep the change, run `apply -refresh-only`; to undo it, change the object back, since the code does not set these fields.',
  };
}

function noiseFinding(drift: ResourceChange, fields: readonly Difference[]): Finding {
  const owner = fields.every(({ path }) => isAutoscaled(path)) ? 'an autoscaler owns' : 'the rules ignore';
  return {
    code: 'drift-noise',
    severity: 'info',
    where: objectName(drift),
    message: `Noise: a field that ${owner} has changed. The next apply would set it back.`,
    details: [`lifecycle { ignore_changes = [${fields.map(({ path }) => formatPath(path)).join(', ')}] }`],
    remedy: 'Add this line to the resource.',
  };
}
