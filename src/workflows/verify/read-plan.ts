import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../base/collections.js';
import { holdsMark } from '../../check/drift/differences.js';
import { whyPartial } from '../../check/drift/engine-plan.js';
import { type ByteSpan, JsonCursor, JsonFault } from '../../terraform/state/json-cursor.js';
import { readOutputs, type StoredOutput } from '../../terraform/state/stored-instance.js';
import { type JsonObject, objectOrEmpty, parseExactly, stringsIn } from '../../terraform/state/values.js';
import type { RawOutput } from '../../terraform/state/write.js';

export interface PlannedChange {
  readonly address: string;
  /** Its address in the state, which differs when it also moves. */
  readonly storedAs: string;
  readonly action: string;
  readonly attributes: readonly string[];
  /** Equal for two changes that do the same to an object. */
  readonly digest: string;
}

export interface EnginePlan {
  readonly changes: readonly PlannedChange[];
  readonly moves: number;
  /** As an apply would store them: without the null ones. */
  readonly outputs: readonly RawOutput[];
  /** The outputs that are known only after a change is applied. */
  readonly unknownOutputs: readonly string[];
}

/**
 * Reads what `show -json` prints of a plan, or says why that proves nothing. `stored` is how many objects it must
 * cover. Only the resources that change are parsed.
 */
export function readPlan(json: Buffer, stored: number): EnginePlan | { readonly unusable: string } {
  try {
    return readWholePlan(json, stored);
  } catch (error) {
    if (!(error instanceof JsonFault)) throw error;
    return { unusable: `\`show -json\` printed no readable plan (byte ${error.offset}).` };
  }
}

function readWholePlan(json: Buffer, stored: number): ReturnType<typeof readPlan> {
  const cursor = new JsonCursor(json);
  const changes: PlannedChange[] = [];
  const unknownOutputs: string[] = [];
  let outputs: StoredOutput[] = [];
  let moves = 0;
  let planned = 0;
  let isPlan = false;
  const flags: { errored?: unknown; complete?: unknown } = {};
  cursor.members('the plan', (key) => {
    isPlan ||= key === 'planned_values';
    if (key === 'planned_values') {
      cursor.members(key, (part) => {
        if (part === 'outputs') outputs = readOutputs(cursor);
        else cursor.skip();
      });
    } else if (key === 'output_changes') {
      cursor.members(key, (name) => {
        if (holdsMark(objectOrEmpty(cursor.value()).after_unknown)) unknownOutputs.push(name);
      });
    } else if (key === 'resource_changes') {
      cursor.items(key, () => {
        const { change, moved, managed } = readResourceChange(cursor);
        if (managed) planned++;
        if (change) changes.push(change);
        if (moved) moves++;
      });
    } else if (key === 'errored' || key === 'complete') flags[key] = cursor.value();
    else cursor.skip();
  });
  // Finding no change in something else would prove nothing.
  if (!isPlan) throw new JsonFault('shape', 0, 'this is not a plan');
  const unusable = whyPartial(flags, planned, stored);
  if (unusable) return { unusable };
  const known = rawOutputs(json, outputs).filter(({ name }) => !unknownOutputs.includes(name));
  return { changes, moves, outputs: known, unknownOutputs };
}

export function rawOutputs(json: Buffer, outputs: readonly StoredOutput[]): RawOutput[] {
  const text = (span: ByteSpan | undefined): string => (span ? json.toString('utf8', span.start, span.end) : 'null');
  return outputs
    .map(({ name, sensitive, valueSpan, typeSpan }) => {
      const value = text(valueSpan);
      return {
        name,
        sensitive,
        value,
        type: typeSpan ? text(typeSpan) : JSON.stringify(impliedType(JSON.parse(value))),
      };
    })
    .filter(({ value }) => value !== 'null');
}

/** Before 1.2, Terraform gives a planned output no type. */
function impliedType(value: unknown): unknown {
  if (value === null) return 'dynamic';
  if (Array.isArray(value)) return ['tuple', value.map(impliedType)];
  if (typeof value !== 'object') return typeof value === 'boolean' ? 'bool' : typeof value;
  return ['object', Object.fromEntries(Object.entries(value).map(([name, item]) => [name, impliedType(item)]))];
}

function readResourceChange(cursor: JsonCursor): { change?: PlannedChange; moved: boolean; managed: boolean } {
  const head = { address: '', previous_address: '', mode: '', deposed: '' };
  let actions: string[] = [];
  let importing = false;
  let span: ByteSpan = { start: 0, end: 0 };
  cursor.members('a resource change', (key) => {
    if (key === 'address' || key === 'previous_address' || key === 'mode' || key === 'deposed')
      head[key] = cursor.text(key);
    else if (key === 'change') {
      const start = cursor.offset();
      cursor.members(key, (part) => {
        if (part === 'actions') actions = stringsIn(cursor.value());
        else if (part === 'importing') importing = cursor.value() !== null;
        else cursor.skip();
      });
      span = { start, end: cursor.passed() };
    } else cursor.skip();
  });
  if (head.mode !== 'managed') return { moved: false, managed: false };
  const moved = head.previous_address !== '' && head.previous_address !== head.address;
  const action = actionOf(actions, importing);
  if (action === undefined) return { moved, managed: true };

  const details = objectOrEmpty(parseExactly(cursor.bytes.toString('utf8', span.start, span.end)));
  const suffix = head.deposed && ` (deposed ${head.deposed})`;
  const effect = JSON.stringify([actions, details.after, details.after_unknown, details.after_sensitive]);
  const change = {
    address: head.address + suffix,
    storedAs: (head.previous_address || head.address) + suffix,
    action,
    attributes: attributesOf(action, details),
    digest: createHash('sha256').update(effect).digest('hex'),
  };
  return { change, moved, managed: true };
}

/** An action that we do not know is a change all the same. */
function actionOf(actions: readonly string[], importing: boolean): string | undefined {
  const joined = actions.join(' and ');
  if (joined === 'no-op') return importing ? 'import' : undefined;
  if (actions.length === 2 && actions.includes('create')) return 'replace';
  return joined === 'delete' ? 'destroy' : joined;
}

/** Names stop at the top level: a map's keys may be data. */
function attributesOf(action: string, change: JsonObject): string[] {
  const forcing = Array.isArray(change.replace_paths) ? stringsIn(change.replace_paths.map((path) => path[0])) : [];
  if (action !== 'update') return unique(forcing);
  const differing = (before: unknown, after: unknown): string[] => {
    const [old, next] = [objectOrEmpty(before), objectOrEmpty(after)];
    return unique([...Object.keys(old), ...Object.keys(next)]).filter(
      (name) => !isDeepStrictEqual(old[name], next[name]),
    );
  };
  const values = differing(change.before, change.after);
  const marks = (): string[] =>
    differing(change.before_sensitive, change.after_sensitive).map((name) => `sensitivity of ${name}`);
  return values.length > 0 ? values : marks();
}
