import type { Holdings } from '../../../estate/graph/holdings.js';
import { type InstanceKey, unitOf } from '../../../terraform/address/address.js';
import type { Module } from '../../../terraform/config/model.js';
import type { FileEdit } from '../../../terraform/hcl/edit.js';
import { addressOf, attributeOf, unwrap } from '../../../terraform/hcl/query.js';
import { removeItems } from '../../../terraform/hcl/remove.js';
import { identifierFrom, Names, namesUnder } from '../../layout/names.js';

/** Names for the components' module calls. A name that any `moved` block or the state has known cannot be used again. */
export function callNames(root: Module, holdings: Holdings, components: readonly string[]): Map<string, string> {
  const mentioned = [...root.moved, ...root.removed].flatMap(({ block }) =>
    ['from', 'to'].flatMap((end) => addressOf(block.body, end) ?? []),
  );
  const taken = namesUnder('module.', [...root.calls.keys(), ...holdings.keys(), ...mentioned.map(unitOf)]);
  const names = new Names(taken);
  return new Map(
    components.map((component) => {
      const name = identifierFrom(component);
      return [component, names.claim(taken.includes(name) ? `${name}_component` : name)];
    }),
  );
}

/** `import` and `removed` blocks stay in the root, and follow their targets into the child modules. */
export function retarget(root: Module, callOf: (block: string, key: InstanceKey) => string | undefined): FileEdit[] {
  return [...root.imports, ...root.removed].flatMap(({ file, block: { type, body } }) => {
    const argument = type === 'import' ? 'to' : 'from';
    const [address, written] = [addressOf(body, argument), attributeOf(body, argument)];
    const call = address && callOf(unitOf(address), (address.module[0] ?? address.resource)?.key);
    if (!call || !written) return [];
    const target = unwrap(written.value);
    const start = target.start + Number(file.text[target.start] === '"');
    const items = [...body.attributes, ...body.blocks].sort((a, b) => a.start - b.start);
    // Inside a module the resource's own provider applies, and naming one is an error.
    const provider = attributeOf(body, 'provider');
    const edits = [
      { start, end: start, text: `${call}.` },
      ...removeItems(file, body, items, (item) => item === provider),
    ];
    return edits.map((edit) => ({ file, edit }));
  });
}
