// Each root's state as the migration will leave it, for `verify` to plan against.

import { at } from '../../base/collections.js';
import type { Diagnostic } from '../../base/diagnostic.js';
import { listed } from '../../base/quote.js';
import { instanceAddress, unitOf } from '../../terraform/address/address.js';
import { isKind, nameOf } from '../../terraform/address/subject.js';
import { readState, type StoredState } from '../../terraform/state/read.js';
import type { StoredResource } from '../../terraform/state/resource-table.js';
import { isFenceAddress } from './fences.js';
import type { Fence } from './model.js';
import type { MoveRecord } from './record.js';

const unitIn = ({ address }: StoredResource): string => unitOf(instanceAddress(address));

/** An entry of a state's `resources`, which lets a root that declares this fence plan. */
export function fenceEntry({ name, alias }: Fence, id: string): string {
  const value = { value: 'migrated', type: 'string' };
  const attributes = { id, input: value, output: value, triggers_replace: null };
  const provider = `provider["terraform.io/builtin/terraform"].${alias}`;
  return JSON.stringify({
    mode: 'managed',
    type: 'terraform_data',
    name,
    provider,
    instances: [{ schema_version: 0, attributes }],
  });
}

export function stateOfEntries(entries: readonly string[], engineVersion: string = '1.4.0'): string {
  return `{"version":4,"terraform_version":${JSON.stringify(engineVersion)},"serial":1,"lineage":"rehearsal","outputs":{},"resources":[${entries.join(',')}]}\n`;
}

/** As the file has them, but for the name of the unit. The engine writes that before the instances. */
function entriesOf(state: StoredState, resource: StoredResource, unit: string = unitIn(resource)): string[] {
  const texts = resource.entries.map(({ start, end }) => state.text().toString('utf8', start, end));
  if (unit === unitIn(resource)) return texts;
  const name = resource.address.module.length > 0 ? /("module":\s*"module\.)[^."[]+/ : /("name":\s*")[^"]+/;
  return texts.map((text) => text.replace(name, (_, start) => start + nameOf(unit)));
}

/** `states` are the live ones, in the order of the roots. A new root has none. */
export function statesAfter(
  { roots, fence }: MoveRecord,
  states: readonly (StoredState | undefined)[],
): { states: StoredState[]; mismatches: Diagnostic[] } {
  const [source] = states;
  const leaving = new Set(roots.flatMap(({ units }) => units.map(({ before }) => before)));
  const mismatches: Diagnostic[] = [];
  const after = roots.map(({ name, role, units }, index) => {
    const state = at(states, index);
    // The root's data sources are read again.
    const own = (state?.resources ?? []).filter((resource) => {
      const unit = unitIn(resource);
      if (role === 'reader') return !isKind(unit, 'data');
      return !isKind(unit, 'data') && !isFenceAddress(unit) && !(role === 'source' && leaving.has(unit));
    });
    const names = new Map(units.map((unit) => [unit.before, unit.after]));
    const taken = own.map(unitIn).filter((unit) => [...names.values()].includes(unit));
    if (taken.length > 0) {
      const remedy =
        'If it is the same object, `state rm` it there. Otherwise undo the edits, and move again with --rename.';
      mismatches.push({
        code: 'move-name-taken',
        where: name,
        cause: `Its state holds ${listed(taken, 4)} already.`,
        remedy,
      });
    }
    const entries = [
      ...own.flatMap((resource) => (state ? entriesOf(state, resource) : [])),
      ...(source?.resources ?? []).flatMap((resource) => {
        const unit = names.get(unitIn(resource));
        return source && unit && !taken.includes(unit) ? entriesOf(source, resource, unit) : [];
      }),
      ...(role === 'reader' ? [] : [fenceEntry(fence, 'rehearsal')]),
    ];
    return readState(Buffer.from(stateOfEntries(entries, (state ?? source)?.engineVersion)), name);
  });
  return { states: after, mismatches };
}
