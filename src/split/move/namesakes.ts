// A local, a data source or a provider that arrives under a taken name is dropped if it equals the one that is there.
import { required } from '../../base/collections.js';
import { allReferences, redirect } from '../../estate/refactor/mentions.js';
import { REMOTE_STATE } from '../../estate/repository/link.js';
import { isKind } from '../../terraform/address/subject.js';
import type { Module } from '../../terraform/config/model.js';
import { ALL, type Demand } from '../../terraform/references/demand.js';
import { fieldsOf } from '../../terraform/references/fields.js';
import type { Drafts } from './drafts.js';
import { fingerprintOf, fingerprintOfBlock } from './fingerprint.js';
import { clash } from './names.js';
import type { Arrival } from './transfer.js';

/** Of a local, only the fields that the arriving code reads count. */
function meaningOf(root: Module, address: string, demand: Demand): string | undefined {
  const local = root.locals.get(address)?.parts.at(-1);
  if (local)
    return fieldsOf(local.attribute.value, demand)
      .kept.map(({ value }) => fingerprintOf(value))
      .join();
  const block = root.readers.get(address) ?? root.providers.get(address);
  return block && fingerprintOfBlock(block);
}

/** One that is dropped can make those that read it equal too, so this goes round until none is. */
export function mergeNamesakes(drafts: Drafts, { destination, namesakes, addresses, contents }: Arrival): void {
  const arrived = new Set(addresses.values());
  const reads = [...addresses].filter(([address]) => address.startsWith(REMOTE_STATE));
  const pending = new Map([...reads, ...namesakes]);
  for (let isDone = false; !isDone; ) {
    const { root } = destination;
    const merged = new Map<string, string>();
    for (const [before, after] of pending) {
      const demand = contents.held.get(before) ?? ALL;
      const rivals = before.startsWith(REMOTE_STATE)
        ? [...destination.reads.keys()].filter((one) => !arrived.has(one))
        : [];
      const twin = [...rivals, ...(before === after ? [] : [before])].find(
        (one) => meaningOf(root, one, demand) === meaningOf(root, after, demand),
      );
      if (twin === undefined) continue;
      merged.set(after, twin);
      pending.delete(before);
      destination.removeAddress(after);
    }
    for (const reference of allReferences(root)) {
      const twin = merged.get(reference.address);
      if (twin && reference.kind !== 'provider') destination.editor.edit(reference.file, redirect(reference, twin));
    }
    destination.commit();
    isDone = merged.size === 0;
  }
  for (const before of pending.keys()) {
    if (!namesakes.has(before) || before.startsWith(REMOTE_STATE)) continue;
    const { source } = drafts;
    const cause = `${source.path} and ${destination.path} configure it differently.`;
    if (isKind(before, 'provider'))
      drafts.problems.push(clash(drafts, destination, before, cause, ', or make the two the same first'));
    else {
      const message = `${destination.path} has another ${before}, so that of ${source.path} is called ${required(namesakes.get(before), before)} there.`;
      drafts.notices.push({ kind: 'placement', level: 'info', component: destination.path, message });
    }
  }
}
