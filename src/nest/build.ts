import { basename, posix, resolve } from 'node:path';
import { describeLocation } from '../backend/location.js';
import { DEFAULT_WORKSPACE } from '../backend/model.js';
import { backendFiles } from '../backend/render.js';
import { type BackendSplit, splitBackend } from '../backend/split.js';
import { StatesplitError } from '../diagnostics/diagnostic.js';
import { ALL } from '../flow/demand.js';
import { unitsInOrder } from '../graph/unit-graph.js';
import type { FileEdit } from '../hcl/edit.js';
import { carryFiles } from '../layout/carry.js';
import { type Contents, distribute } from '../layout/contents.js';
import { noticesOfLeftOut } from '../layout/left-out.js';
import { Names } from '../layout/names.js';
import { type Rewiring, rewire } from '../layout/rewire.js';
import { wiresOf } from '../layout/wires.js';
import { secretFilesIn } from '../layout/written-files.js';
import { KEPT_FENCE_FILE } from '../migration/fence.js';
import type { Placement } from '../placement/model.js';
import type { Monolith } from '../plan/monolith.js';
import { codeFiles, namesInRoot, shareOf } from '../roots/code-files.js';
import { besideUsersFiles } from '../roots/generated-files.js';
import { gitignore } from '../roots/gitignore.js';
import type { Root, Roots } from '../roots/model.js';
import { lockFile } from '../roots/providers.js';
import { valueFiles } from '../roots/value-files.js';
import { required } from '../util/collections.js';
import type { OutputFile } from '../util/output-file.js';
import { pathBetween } from '../util/paths.js';
import { lineEndOf } from '../util/text.js';
import { callNames, retarget } from './addresses.js';
import { childOf, type Family, generatedFile } from './child.js';
import { betweenModules, crossingOrder, replaceAddress, signalsOf } from './interface.js';

/** No component can have this name. */
const PARENT = 'the root';

function everyProvider(): boolean {
  return true;
}

function requireCode({ config, survey, rules }: Monolith): Required<Pick<Monolith, 'config' | 'survey'>> {
  if (config && survey && rules.wiring === 'remote-state') return { config, survey };
  throw new StatesplitError({
    code: 'moved-needs-one-root',
    where: '--method moved',
    cause: config
      ? 'This method makes one root, so there is nothing for Terragrunt to wire.'
      : 'This method rewrites code, and there is none here.',
    remedy: config
      ? 'Leave out --wiring terragrunt, or use another method.'
      : 'Name the directory of the root module, or use --method state-mv.',
  });
}

function sameBackend({ backend, workspace, engine, directory }: Monolith, out: string): BackendSplit {
  const components = [{ name: PARENT, keep: true, backend: {} }];
  return splitBackend({
    backend,
    workspace,
    components,
    workspaces: 'keep',
    engine: engine.kind,
    monolithFromRoot: pathBetween(out, directory),
  });
}

/** The root reads its children's outputs, and its `import` and `removed` blocks follow their targets. */
function rewireParent(
  { code, distribution, wires, callOf }: Family,
  parent: Contents,
): Pick<Rewiring, 'edits' | 'rewrites'> {
  const callOfUnit = (unit: string): string | undefined =>
    code.isUnit(unit) ? callOf(distribution.homes.get(unit) ?? '') : undefined;
  const { edits, rewrites } = rewire(code, PARENT, wires, ({ producer, output }) => `${callOf(producer)}.${output}`);
  const waits = crossingOrder(distribution, PARENT, parent.references).map(
    (wait): FileEdit => ({
      file: wait.file,
      edit: replaceAddress(wait, callOfUnit(wait.address) ?? wait.address),
    }),
  );
  return { edits: [...edits, ...waits, ...retarget(code.root, callOfUnit)], rewrites };
}

/** `--method moved`: OUT becomes one root on the monolith's own backend, with a child module for each component. */
export function nestComponents(monolith: Monolith, placement: Placement, out: string): Roots {
  const needed = requireCode(monolith);
  const [config, survey] = [required(needed.config, 'code'), required(needed.survey, 'code')];
  const { code, holdings } = survey;
  const { root, tree } = config;
  const distribution = distribute(survey, placement, PARENT);
  const parent = required(distribution.roots.at(-1), 'parent');
  const calls = callNames(root, holdings, placement.components);
  const { wires, types, names } = betweenModules(root, wiresOf(code, distribution));
  const callOf = (component: string): string => `module.${calls.get(component)}`;
  const family: Family = { code, distribution, wires, types, signals: signalsOf(distribution, PARENT, names), callOf };

  const home = new Names(tree.list('.')).claim('components');
  const everything: Contents = {
    name: basename(out),
    held: new Map(
      distribution.roots.flatMap(({ held }) => Array.from(held.keys(), (address) => [address, ALL] as const)),
    ),
    blocks: parent.blocks,
    references: [],
  };
  const places = { directory: monolith.directory, out, childDirectory: resolve(out, home, 'child') };
  const carried = carryFiles(
    survey,
    config,
    { tree, ...places, reserved: ['migration', home], secretFiles: secretFilesIn(holdings) },
    everything,
  );
  const backends = sameBackend(monolith, out);
  const backend = backendFiles(backends, PARENT, []);
  const values = valueFiles(config, parent, monolith.workspace === DEFAULT_WORKSPACE);

  const fileNames = namesInRoot(root.files);
  const shares = distribution.roots.map((contents) =>
    shareOf(code, contents, contents === parent ? everyProvider : undefined),
  );
  const filesOf = (at: number, edits: readonly FileEdit[], generated: readonly OutputFile[]): OutputFile[] => {
    const users = codeFiles(fileNames, shares, required(shares.at(at), 'share'), [...edits, ...carried.edits]);
    return [...users, ...besideUsersFiles(generated, users, lineEndOf(root.files[0]?.text ?? ''))];
  };
  const children = distribution.roots.slice(0, -1).map((contents, at) => {
    const child = childOf(family, contents);
    const files = filesOf(at, child.edits, child.generated);
    return {
      ...child,
      name: contents.name,
      files,
      call: calls.get(contents.name),
      source: `./${home}/${contents.name}`,
    };
  });
  // A component of nothing but orphans has no code to call.
  const called = children.filter(({ files }) => files.length > 0);
  const moves = unitsInOrder(monolith.estate)
    .filter((unit) => code.isUnit(unit))
    .map((from) => ({ from, to: `${callOf(distribution.homes.get(from) ?? '')}.${from}` }));
  const rewired = rewireParent(family, parent);
  const own = backend.files.filter(({ path }) => path !== KEPT_FENCE_FILE);
  const secrets = own.filter((file) => 'mode' in file && file.mode === 0o600).map(({ path }) => path);
  const nested: OutputFile[] = [
    ...filesOf(
      -1,
      [...rewired.edits, ...backend.edits],
      [...own, generatedFile('components.tf', { children: called }), generatedFile('moved.tf', { moves })],
    ),
    ...called.flatMap(({ name, files }) => files.map((file) => ({ ...file, path: posix.join(home, name, file.path) }))),
    ...values.files,
    ...carried.copies.map((path) => ({ path, copyOf: path })),
    ...lockFile(tree, everyProvider),
    gitignore(tree, [...values.private, ...secrets, ...carried.secretFiles]),
  ];
  const formerly = new Map(
    monolith.estate.units.map(({ address, formerAddress }) => [address, formerAddress ?? address]),
  );
  const undo = generatedFile('moved-back.tf', {
    moves: moves.map(({ from, to }) => ({ from: to, to: formerly.get(from) })),
  });

  const shared = {
    backend: required(backends.components.get(PARENT), 'backend'),
    varFiles: values.varFiles,
    secretFiles: carried.secretFiles,
  };
  const variables = [
    ...Array.from(root.variables.keys(), (address) => address.slice('var.'.length)),
    ...backend.variables,
  ];
  const roots = children.map(
    ({ name, files, after, rewrites }): Root => ({
      ...{ name, files, after, rewrites, variables, remoteStates: [], outputs: [] },
      ...shared,
      backend: { ...shared.backend, keep: false, location: describeLocation(monolith.backend, monolith.workspace) },
    }),
  );
  return {
    roots,
    nested: [...nested, { ...undo, path: `migration/${undo.path}` }],
    wires: wires
      .map((wire) => ({ ...wire, uses: wire.uses.filter(({ consumer }) => consumer !== PARENT) }))
      .filter(({ uses }) => uses.length > 0),
    notices: [
      ...carried.notices.map((notice) => ({ ...notice, component: undefined })),
      ...noticesOfLeftOut(config, distribution),
    ],
    problems: children.flatMap(({ problems }) => problems),
  };
}
