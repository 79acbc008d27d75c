import { resolve } from 'node:path';
import { compareText, sum, unique } from '../../base/collections.js';
import { levelsUp, pathBetween } from '../../base/paths.js';
import { DEFAULT_WORKSPACE } from '../../terraform/backend/model.js';
import { argumentOf, repetitionOf } from '../../terraform/config/merge.js';
import type { Module } from '../../terraform/config/model.js';
import type { HclFile } from '../../terraform/hcl/ast.js';
import { attributeOf } from '../../terraform/hcl/query.js';
import { likeness, locationsOf, locationsRead } from './locations.js';
import { orderNotesIn } from './marks.js';
import type { Repository, RootCode, StateRead } from './model.js';
import { indexReferences, usesOf } from './output-uses.js';
import {
  type Evaluate,
  evaluateAlone,
  evaluatorOfCall,
  evaluatorOfRoot,
  type Possible,
  textsOf,
  UNKNOWN,
} from './possible-values.js';

export const REMOTE_STATE = 'data.terraform_remote_state.';

type Locations = ReadonlyMap<RootCode, readonly string[]>;

/**
 * `read` has a list of locations for each kind of workspace, since roots may differ only in where the named ones lie.
 * Of several roots that fit equally well, such as one for each environment, a reader means the nearest.
 */
function rootsAt(
  read: readonly (readonly string[])[],
  reader: RootCode,
  kept: Locations,
): Pick<StateRead, 'candidates' | 'producer'> {
  const scored = Array.from(kept, ([root, locations]) => ({
    root,
    // A pattern that fits the reader's own state was written for another's.
    score:
      root === reader
        ? Number(read.every((some) => likeness(some, locations) === 2))
        : sum(read, (some) => likeness(some, locations)),
    distance: levelsUp(pathBetween(reader.directory, root.directory)),
  }));
  const best = scored.reduce((most, { score }) => Math.max(most, score), 1);
  const fitting = scored.filter(({ score }) => score === best).sort((a, b) => a.distance - b.distance);
  const [first, second] = fitting;
  return {
    candidates: fitting.map(({ root }) => root),
    producer: first?.distance === second?.distance ? undefined : first?.root,
  };
}

function remoteStateReads(
  reader: RootCode,
  kept: Locations,
  module: Module,
  evaluate: Evaluate,
  call?: string,
): StateRead[] {
  const blocks = [...module.readers.values()].filter(({ address }) => address.startsWith(REMOTE_STATE));
  const index = indexReferences(blocks.length > 0 ? module.files : []);
  const own = blocks.map((block): StateRead => {
    const argument = (name: string): readonly Possible[] => {
      const found = argumentOf(block, name);
      return found ? evaluate(found.attribute.value) : [{}];
    };
    const types = textsOf(argument('backend'));
    const isNamed =
      argumentOf(block, 'workspace') && textsOf(argument('workspace')).some((name) => name !== DEFAULT_WORKSPACE);
    const locations = (isNamed ? [undefined, UNKNOWN] : [undefined]).map((workspace) =>
      locationsRead(types, argument('config'), reader.directory, workspace),
    );
    const shown = unique(locations.flat()).map((one) =>
      types[0] === 'local' ? pathBetween(reader.directory, one) : one,
    );
    const defaults = argument('defaults').flatMap((value) => (typeof value === 'string' ? [] : Object.keys(value)));
    return {
      kind: 'remote-state',
      reader,
      address: block.address,
      module: call,
      declared: block.parts[0],
      target: shown.join(' or ').replaceAll(UNKNOWN, '*') || '*',
      ...rootsAt(locations, reader, kept),
      ...usesOf(index, block.address, { repeated: /count|for_each/.test(repetitionOf(block)), defaults }),
    };
  });
  const inner = [...module.calls.values()].flatMap((child) =>
    child.module
      ? remoteStateReads(
          reader,
          kept,
          child.module,
          evaluatorOfCall(child, child.module, evaluate),
          call ?? child.address,
        )
      : [],
  );
  return [...own, ...inner];
}

function dependencyReads(reader: RootCode, file: HclFile, roots: ReadonlyMap<string, RootCode>): StateRead[] {
  const index = indexReferences([file]);
  return file.body.blocks.flatMap((block) => {
    const isOrder = block.type === 'dependencies';
    const value = attributeOf(block.body, isOrder ? 'paths' : 'config_path')?.value;
    if (!value || (!isOrder && block.type !== 'dependency')) return [];
    const paths = evaluateAlone(value).flatMap((one) => (typeof one === 'string' ? one : Object.values(one).flat()));
    const address = [block.type, ...block.labels].join('.');
    return textsOf(paths).map((path): StateRead => {
      const producer = roots.get(resolve(reader.directory, path.replace(/\/terragrunt\.hcl$/, '')));
      return {
        kind: isOrder ? 'order' : 'dependency',
        reader,
        address,
        module: undefined,
        declared: { file, block },
        target: path.replaceAll(UNKNOWN, '*'),
        candidates: producer ? [producer] : [],
        producer,
        ...usesOf(index, address, { repeated: false, defaults: [] }),
      };
    });
  });
}

function notedOrder(reader: RootCode, file: HclFile, roots: ReadonlyMap<string, RootCode>): StateRead[] {
  return orderNotesIn(file).flatMap((note) => {
    const block = file.body.blocks.find(({ start, end }) => start < note.start && note.end < end);
    return note.roots.flatMap((target): StateRead[] => {
      const producer = roots.get(resolve(reader.directory, '..', target));
      if (!block || !producer) return [];
      const found = { target, candidates: [producer], producer, uses: [], wholeUses: [] };
      return [{ kind: 'order', reader, address: 'depends_on', module: undefined, declared: { file, block }, ...found }];
    });
  });
}

/** Works out which root's state each `terraform_remote_state` block and Terragrunt dependency reads. */
export function linkRoots(given: readonly RootCode[]): Repository {
  const roots = given.toSorted((a, b) => compareText(a.path, b.path));
  const kept = new Map(roots.map((root) => [root, locationsOf(root)]));
  const byDirectory = new Map(roots.map((root) => [root.directory, root]));
  const reads = roots.flatMap((root) => [
    ...(root.config ? remoteStateReads(root, kept, root.config.root, evaluatorOfRoot(root.config)) : []),
    ...(root.config?.root.files ?? []).flatMap((file) => notedOrder(root, file, byDirectory)),
    ...(root.unit ? dependencyReads(root, root.unit, byDirectory) : []),
  ]);
  return { roots, reads };
}
