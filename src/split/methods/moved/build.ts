import { posix } from 'node:path';
import { required } from '../../../base/collections.js';
import { StatesplitError } from '../../../base/diagnostic.js';
import type { OutputFile } from '../../../base/output-file.js';
import { pathBetween } from '../../../base/paths.js';
import { unitsInOrder } from '../../../estate/graph/unit-graph.js';
import type { Monolith } from '../../../estate/monolith.js';
import type { Placement } from '../../../placement/model.js';
import { describeLocation } from '../../../terraform/backend/location.js';
import { type BackendSplit, splitBackend } from '../../backends/split.js';
import { noticesOfLeftOut } from '../../layout/left-out.js';
import type { Roots } from '../../roots/model.js';
import { childOf } from './child.js';
import { type Family, familyOf, generatedFile, type NestRequest, PARENT } from './family.js';
import { parentOf } from './parent.js';

function requestOf({ config, survey, rules, directory }: Monolith, placement: Placement, out: string): NestRequest {
  if (config && survey && rules.wiring === 'remote-state') return { config, survey, placement, directory, out };
  const [cause, remedy] = config
    ? [
        'This method makes one root, so there is nothing for Terragrunt to wire.',
        'Leave out --wiring terragrunt, or use another method.',
      ]
    : [
        'This method rewrites code, and there is none here.',
        'Name the directory of the root module, or use --method state-mv.',
      ];
  throw new StatesplitError({ code: 'moved-needs-one-root', where: '--method moved', cause, remedy });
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

function movedFiles(
  { estate }: Monolith,
  { survey, distribution, callOf }: Family,
): { forth: OutputFile; back: OutputFile } {
  const formerly = new Map(estate.units.map(({ address, formerAddress }) => [address, formerAddress ?? address]));
  const moves = unitsInOrder(estate)
    .filter((unit) => survey.code.isUnit(unit))
    .map((from) => ({ from, to: `${callOf(distribution.homes.get(from) ?? '')}.${from}` }));
  const back = generatedFile('moved-back.tf', {
    moves: moves.map(({ from, to }) => ({ from: to, to: formerly.get(from) })),
  });
  return { forth: generatedFile('moved.tf', { moves }), back: { ...back, path: `migration/${back.path}` } };
}

/** `--method moved`: OUT becomes one root on the monolith's own backend, with a child module for each component. */
export function nestComponents(monolith: Monolith, placement: Placement, out: string): Roots {
  const family = familyOf(requestOf(monolith, placement, out));
  const { config, distribution, carried } = family;
  const children = distribution.roots
    .filter((member) => member !== family.parent)
    .map((member) => childOf(family, member));
  // A component of nothing but orphans has no code to call.
  const called = children.filter(({ files }) => files.length > 0);
  const { forth, back } = movedFiles(monolith, family);
  const backends = sameBackend(monolith, out);
  const parent = parentOf(family, backends, [generatedFile('components.tf', { children: called }), forth]);
  const location = describeLocation(monolith.backend, monolith.workspace);
  const backend = { ...required(backends.components.get(PARENT), 'backend'), keep: false, location };
  const shared = { ...parent, backend, secretFiles: carried.secretFiles, remoteStates: [], outputs: [] };
  return {
    roots: children.map(({ name, files, after, rewrites }) => ({ ...shared, name, files, after, rewrites })),
    nested: [
      ...parent.files,
      ...called.flatMap(({ source, files }) => files.map((file) => ({ ...file, path: posix.join(source, file.path) }))),
      back,
    ],
    wires: family.wires
      .map((wire) => ({ ...wire, uses: wire.uses.filter(({ consumer }) => consumer !== PARENT) }))
      .filter(({ uses }) => uses.length > 0),
    notices: [
      ...carried.notices.map((notice) => ({ ...notice, component: undefined })),
      ...noticesOfLeftOut(config, distribution),
    ],
    problems: children.flatMap(({ problems }) => problems),
  };
}
