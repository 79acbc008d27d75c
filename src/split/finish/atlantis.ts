import { posix } from 'node:path';
import { Document, isMap, isScalar, isSeq, parseDocument, visit, type YAMLMap, YAMLSeq } from 'yaml';
import { z } from 'zod';
import { at, unique } from '../../base/collections.js';
import { lineEndOf, withLineEnds } from '../../base/text.js';
import { isUnder } from '../../estate/repository/mentions.js';
import { DEFAULT_WORKSPACE } from '../../terraform/backend/model.js';
import { applyEdits, type Edit } from '../../terraform/hcl/edit.js';
import { indentAt } from '../../terraform/hcl/position.js';
import { Names } from '../layout/names.js';
import type { NewRoot, Rewritten } from './model.js';

export const ATLANTIS_FILE = 'atlantis.yaml';

const ORDER = 'execution_order_group';
/** What Atlantis watches in a project that does not say. */
const USUALLY_WATCHED: readonly string[] = ['**/*.tf*', '**/terragrunt.hcl', '**/.terraform.lock.hcl'];

/** An empty key is the same as none. */
const orEmpty = <T extends z.ZodType>(schema: T): z.ZodType<z.output<T> | undefined> =>
  schema.nullish().transform((value) => value ?? undefined);
const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);

/** What is read of each project, with what it takes from anchors filled in. */
const projectSchema = z
  .object({
    name: orEmpty(scalar),
    dir: orEmpty(scalar),
    workspace: orEmpty(scalar),
    [ORDER]: orEmpty(z.coerce.number().int()),
    depends_on: orEmpty(z.array(scalar)),
    // The record keeps the other keys, in their order.
    autoplan: orEmpty(
      z.record(z.string(), z.unknown()).and(z.object({ when_modified: z.array(z.string()).nullish() })),
    ),
  })
  .partial();
type Project = z.infer<typeof projectSchema>;

export interface AtlantisRequest {
  readonly monolith: string;
  readonly roots: readonly NewRoot[];
  /** The named workspaces that the new roots do without. */
  readonly droppedWorkspaces: readonly string[];
}

/** `infra-prod` becomes `network-prod`, and `prod` does too. */
function nameFor(name: string, monolith: string, root: NewRoot): string {
  const words = name.split(/([-_/. ])/);
  const folder = posix.basename(monolith);
  return words.includes(folder)
    ? words.map((word) => (word === folder ? root.name : word)).join('')
    : `${root.name}-${name}`;
}

/** Patterns are relative to the project, and the modules that lay inside the monolith now lie outside the root. */
function watchedBy({ autoplan }: Project, monolith: string, root: NewRoot): string[] {
  const fromRoot = (path: string): string => posix.relative(`/${root.path}`, `/${path}`);
  const before = (autoplan?.when_modified ?? USUALLY_WATCHED).map((pattern) =>
    pattern.replace(/^(!?)(\.\.\/.*)/, (_, not: string, path: string) => not + fromRoot(posix.join(monolith, path))),
  );
  const inMonolith = root.uses.filter((path) => isUnder(path, monolith));
  return unique([...before, ...inMonolith.map((path) => fromRoot(path) + (path.endsWith('/') ? '/**' : ''))]);
}

/** A copy of a project's node with other values. One that is `undefined` is removed. */
function changed(node: YAMLMap, values: Readonly<Record<string, unknown>>, isFirst: boolean): YAMLMap {
  const copy = node.clone() as YAMLMap;
  // What stands above the project stays where it is in the file, and an anchor can have only one place.
  Object.assign(copy, { commentBefore: null, comment: null, spaceBefore: false });
  if (!isFirst) visit(copy, { Value: (_, inner): void => void delete inner.anchor });
  for (const [key, value] of Object.entries(values)) {
    const path = key.split('.');
    const old = copy.getIn(path, true);
    if (value === undefined) copy.deleteIn(path);
    else if (isSeq(old) && Array.isArray(value)) {
      const kept = (item: unknown): unknown => old.items.find((one) => isScalar(one) && one.value === item) ?? item;
      old.items = value.map(kept);
    } else copy.setIn(path, value);
  }
  return copy;
}

function printItems(nodes: readonly YAMLMap[], indent: string): string {
  const document = new Document(undefined, { merge: true });
  document.contents = Object.assign(new YAMLSeq(), { items: nodes });
  const text = document.toString({ verifyAliasOrder: false, lineWidth: 0, flowCollectionPadding: false });
  return text.trimEnd().replace(/\n(?=.)/g, `\n${indent}`);
}

/** `undefined` when the file has an error. An alias with no anchor, such as an unquoted `*.tf`, shows only here. */
function itemsOf(document: Document, list: unknown): unknown[] | undefined {
  if (document.errors.length > 0) return undefined;
  try {
    return isSeq(list) ? list.toJS(document) : [];
  } catch {
    return undefined;
  }
}

/** Replaces each of the monolith's projects by one for each root, in apply order. Other projects keep their text. */
export function updateAtlantis(text: string, { monolith, roots, droppedWorkspaces }: AtlantisRequest): Rewritten {
  const byHand = (why: string): Rewritten => ({
    text,
    left: [{ where: ATLANTIS_FILE, message: `${why} Give each new root a project, in apply order.` }],
  });
  const document = parseDocument(text, { merge: true });
  const list = document.get('projects', true);
  const items = itemsOf(document, list);
  if (!items) return byHand('It is not valid YAML.');
  if (isSeq(list) && (list.flow || !list.items.every(isMap))) return byHand('Its projects are not a plain list.');
  const { data: projects, error } = z.array(projectSchema).safeParse(items);
  if (!projects) {
    const [index, key] = at(error.issues, 0).path;
    return byHand(`The ${String(key)} of project ${Number(index) + 1} is of the wrong type.`);
  }
  const isOld = ({ dir }: Project): boolean =>
    dir !== undefined && posix.join(dir, '.').replace(/\/$/, '') === monolith;
  if (!isSeq(list) || !projects.some(isOld)) return byHand('It has no project for the monolith.');

  // Each group that held the monolith becomes one for each generation of roots, and the later groups make room.
  const added = Math.max(...roots.map(({ generation }) => generation));
  const widened = unique(projects.filter(isOld).map((project) => project[ORDER] ?? 0));
  const groupOf = ({ [ORDER]: group = 0 }: Project): number =>
    group + added * widened.filter((one) => one < group).length;
  const names = new Names(projects.flatMap((project) => (isOld(project) ? [] : (project.name ?? []))));
  const namesFor = (name: string): string[] =>
    roots.length === 1 ? [name] : roots.map((root) => names.claim(nameFor(name, monolith, root)));
  const oldNames = projects.filter(isOld).flatMap(({ name }) => name ?? []);
  const successors = new Map(oldNames.map((name) => [name, namesFor(name)]));

  const edits = list.items.flatMap((item, index): Edit[] => {
    const [node, project] = [item as YAMLMap, at(projects, index)];
    const { name, depends_on: awaited = [], autoplan } = project;
    const waits = awaited.some((one) => successors.has(one)) && {
      depends_on: awaited.flatMap((one) => successors.get(one) ?? one),
    };
    const shifts = groupOf(project) !== (project[ORDER] ?? 0) && { [ORDER]: groupOf(project) };
    if (!isOld(project) && !waits && !shifts) return [];
    const forRoot = (root: NewRoot, position: number): YAMLMap => {
      const watched = watchedBy(project, monolith, root);
      const isSame = watched.join() === (autoplan?.when_modified ?? USUALLY_WATCHED).join();
      const watches = isMap(node.get('autoplan'))
        ? { 'autoplan.when_modified': watched }
        : { autoplan: { ...autoplan, when_modified: watched } };
      const values = {
        ...(name !== undefined && { name: successors.get(name)?.[position] }),
        dir: root.path,
        ...(droppedWorkspaces.includes(project.workspace ?? '') && { workspace: DEFAULT_WORKSPACE }),
        ...((added > 0 || shifts) && { [ORDER]: groupOf(project) + root.generation }),
        ...waits,
        ...(!isSame && watches),
      };
      return changed(node, values, position === 0);
    };
    const nodes = isOld(project) ? roots.map(forRoot) : [changed(node, { ...waits, ...shifts }, true)];
    const [first = 0, last = 0] = node.range ?? [];
    const start = text.slice(0, first).search(/-(\s+(#.*|&\S+))*\s+$/);
    const end = start + text.slice(start, last).trimEnd().length;
    return [{ start, end, text: withLineEnds(printItems(nodes, indentAt({ text }, start)), lineEndOf(text)) }];
  });
  return { text: applyEdits(text, edits), left: [] };
}
