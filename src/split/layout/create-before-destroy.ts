// The engine spreads create_before_destroy from a resource to all that it depends on, but only within one root.

import { groupBy, reachable, unique } from '../../base/collections.js';
import type { Notice } from '../../base/notice.js';
import { listed, NAMES_IN_A_SENTENCE } from '../../base/quote.js';
import { argumentOf, effectiveBody, isSet } from '../../terraform/config/merge.js';
import type { Declaration } from '../../terraform/config/model.js';
import { appendLines, prependMember } from '../../terraform/hcl/add-item.js';
import type { FileBlock } from '../../terraform/hcl/ast.js';
import type { FileEdit } from '../../terraform/hcl/edit.js';
import { whereIs } from '../../terraform/hcl/position.js';
import type { Code } from '../../terraform/references/code.js';
import { EngineOrder, type Node } from '../../terraform/references/engine-order.js';
import type { Contents } from './contents.js';
import { consumersOf, type Wire } from './wires.js';

const FLAG = 'create_before_destroy';

/** The resources that the monolith replaces by creating first. */
export interface CreatedFirst {
  readonly order: EngineOrder;
  /** Each with the resource that sets the flag for it, which may be itself. The nearest to those come first. */
  readonly resources: readonly { readonly node: Node; readonly declaration: Declaration; readonly origin: Node }[];
}

function lifecycleOf(declaration: Declaration): Pick<Declaration, 'parts'> | undefined {
  const [first, ...others] = effectiveBody(declaration).blocks.filter(({ block }) => block.type === 'lifecycle');
  return first && { parts: [first, ...others] };
}

export function createdFirst(code: Code): CreatedFirst {
  const order = new EngineOrder(code);
  const declarations = new Map(order.resources().map(({ node, declaration }) => [node, declaration]));
  const origins = new Map<Node, Node>();
  for (const [node, declaration] of declarations) {
    const lifecycle = lifecycleOf(declaration);
    if (lifecycle && isSet(lifecycle, FLAG)) origins.set(node, node);
  }
  for (const [node, origin] of origins)
    for (const next of order.awaitedBy(node)) if (!origins.has(next)) origins.set(next, origin);
  const resources = [...origins].flatMap(([node, origin]) => {
    const declaration = declarations.get(node);
    return declaration ? [{ node, declaration, origin }] : [];
  });
  return { order, resources };
}

function setFlag(declaration: Declaration, origin: Node): FileEdit[] {
  const lifecycle = lifecycleOf(declaration);
  const written = lifecycle && argumentOf(lifecycle, FLAG);
  // The engine passes over a `false` when a reader says `true`.
  if (written) {
    const { start, end } = written.attribute.value;
    return [{ file: written.file, edit: { start, end, text: 'true' } }];
  }
  const [base] = declaration.parts;
  const own: FileBlock | undefined = lifecycle?.parts.find(({ file }) => file === base.file);
  const { file, block } = own ?? base;
  const member = `"${FLAG}": true`;
  const lines = [`# Inherited from ${origin.path} before the split.`, `${FLAG} = true`];
  const edits =
    file.syntax === 'json'
      ? prependMember(file, block, own ? member : `"lifecycle": { ${member} }`)
      : appendLines(file, block, own ? lines : ['lifecycle {', ...lines.map((line) => `  ${line}`), '}']);
  return edits.map((edit) => ({ file, edit }));
}

/** Writes the flag where this root would no longer inherit it. Child modules are never edited. */
export function keepCreatedFirst(
  { order, resources }: CreatedFirst,
  { name: component, held }: Contents,
): { edits: FileEdit[]; notices: Notice[] } {
  const own = resources.filter(({ node }) => held.has(node.top));
  const kept = new Set<Node>();
  const spreadFrom = (start: Node): void => {
    for (const node of reachable([start], (one) => (kept.has(one) ? [] : order.awaitedBy(one, held)))) kept.add(node);
  };
  for (const { node, origin } of own) if (node === origin) spreadFrom(node);
  const edits: FileEdit[] = [];
  const notices: Notice[] = [];
  const notice = ({ parts: [{ file, block }] }: Declaration): Pick<Notice, 'kind' | 'where' | 'component'> => ({
    kind: 'lifecycle',
    where: whereIs(file, block),
    component,
  });
  for (const { node, declaration, origin } of own) {
    if (kept.has(node) || node.scope.caller) continue;
    spreadFrom(node);
    edits.push(...setFlag(declaration, origin));
    const message = `${node.path} now sets ${FLAG}, which it inherited from ${origin.path}.`;
    notices.push({ ...notice(declaration), level: 'info', message });
  }
  const lost = own.filter(({ node }) => !kept.has(node));
  for (const [top, [first, ...others]] of groupBy(lost, ({ node }) => node.top)) {
    if (!first) continue;
    const paths = listed(
      [first, ...others].map(({ node }) => node.path),
      NAMES_IN_A_SENTENCE,
    );
    notices.push({
      ...notice(first.declaration),
      level: 'warning',
      message: `${paths} inherited ${FLAG} from ${first.origin.path}, and would now be destroyed first when replaced.`,
      remedy: `Set it in the module's code, or keep ${top} and ${first.origin.top} together.`,
    });
  }
  return { edits, notices };
}

/** What no code can keep: one apply used to order the changes on both ends of a wire. */
export function noticesOfApplyOrder({ resources }: CreatedFirst, wires: readonly Wire[]): Notice[] {
  if (wires.length === 0) return [];
  const units = new Set(resources.map(({ node }) => node.top));
  const exposed = wires.filter(({ uses }) => uses.some(({ reference }) => units.has(reference.address)));
  const warnings = Array.from(
    groupBy(exposed, ({ producer }) => producer),
    ([component, own]): Notice => {
      const uses = own.flatMap((wire) => wire.uses);
      const read = listed(unique(uses.map(({ reference }) => reference.address)), NAMES_IN_A_SENTENCE);
      const readers = listed(consumersOf({ uses }));
      return {
        kind: 'lifecycle',
        level: 'warning',
        component,
        message: `${FLAG} no longer protects the readers of ${read}: ${component} destroys a replaced object before ${readers} can be updated.`,
        remedy:
          'Keep each with its readers, or replace it in steps: add the new one, apply its readers, remove the old.',
      };
    },
  );
  const message =
    'Each root now finishes its apply before its readers start. A replaced or removed object is gone before its readers are updated or destroyed, ' +
    'and a reader whose values turn out the same is left alone, where the monolith would have updated or replaced it.';
  return [
    ...warnings,
    { kind: 'lifecycle', level: 'info', message, remedy: 'To remove an object, first apply its readers without it.' },
  ];
}
