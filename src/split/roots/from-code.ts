import { required, unique } from '../../base/collections.js';
import type { Notice } from '../../base/notice.js';
import { deferredFile } from '../../base/output-file.js';
import { pathBetween } from '../../base/paths.js';
import { lineEndOf } from '../../base/text.js';
import type { CodeSurvey } from '../../estate/graph/from-code.js';
import type { Method } from '../../estate/rules/model.js';
import type { Placement } from '../../placement/model.js';
import { DEFAULT_WORKSPACE } from '../../terraform/backend/model.js';
import { isSet } from '../../terraform/config/merge.js';
import type { Configuration } from '../../terraform/config/model.js';
import type { HclFile } from '../../terraform/hcl/ast.js';
import { backendFiles } from '../backends/render.js';
import type { BackendSplit } from '../backends/split.js';
import type { Site } from '../layout/carrier.js';
import { carryFiles } from '../layout/carry.js';
import { type Contents, type Distribution, distribute } from '../layout/contents.js';
import { dropCrossingOrder } from '../layout/depends-on.js';
import { noticesOfLeftOut } from '../layout/left-out.js';
import { namesUnder } from '../layout/names.js';
import { rewire } from '../layout/rewire.js';
import { type Wire, wiresOf } from '../layout/wires.js';
import { fixWorkspaceName, workspaceReadsInModules } from '../layout/workspace.js';
import { secretFilesIn } from '../layout/written-files.js';
import { codeFiles, namesInRoot, type Share, shareOf } from './code-files.js';
import { besideUsersFiles } from './generated-files.js';
import { gitignore } from './gitignore.js';
import type { Root, Roots } from './model.js';
import { lockFile, providersNeeded } from './providers.js';
import { retiredCode, retiredContents } from './retired.js';
import { valueFiles } from './value-files.js';
import { type Orchestrator, remoteStateTransport, renderInlets, renderOutlets, type Transport } from './wiring.js';

export interface CodeRequest {
  readonly config: Configuration;
  readonly survey: CodeSurvey;
  readonly placement: Placement;
  readonly backends: BackendSplit;
  readonly orchestrator: Orchestrator | undefined;
  readonly method: Method;
  /** The monolith's directory and OUT, both absolute. */
  readonly directory: string;
  readonly out: string;
}

interface Context extends CodeRequest {
  readonly distribution: Distribution;
  readonly wires: readonly Wire[];
  readonly transport: Transport;
  readonly site: Site;
  readonly shares: readonly Share[];
  readonly fileNames: ReadonlyMap<HclFile, string>;
  /** The named workspace that becomes a directory of its own. */
  readonly fixedWorkspace: string | undefined;
}

function buildRoot(context: Context, contents: Contents, share: Share): { root: Root; notices: Notice[] } {
  const { config, survey, backends, transport, fixedWorkspace } = context;
  const { name, held } = contents;
  const incoming = context.wires.filter(({ uses }) => uses.some(({ consumer }) => consumer === name));
  const outgoing = context.wires.filter(({ producer, existing }) => producer === name && !existing);
  const rewiring = rewire(survey.code, name, incoming, transport.read);
  const inlets = transport.inlets(name, incoming);
  const order = dropCrossingOrder(contents, context.distribution);
  const carried = carryFiles(survey, config, context.site, contents);
  const backend = backendFiles(
    backends,
    name,
    inlets.remoteStates.map((read) => read.name),
  );
  const values = valueFiles(
    config,
    contents,
    backends.request.workspace === DEFAULT_WORKSPACE || fixedWorkspace !== undefined,
  );

  const edits = [rewiring, order, carried, backend].flatMap((part) => part.edits);
  const users = [
    ...codeFiles(
      context.fileNames,
      context.shares,
      share,
      fixedWorkspace ? [...edits, ...fixWorkspaceName(contents.references, fixedWorkspace)] : edits,
    ),
    ...values.files,
    ...carried.files,
  ];
  const generated = besideUsersFiles(
    [
      ...backend.files,
      ...(incoming.length > 0
        ? [deferredFile({ path: `${inlets.file}.tf` }, () => renderInlets(inlets, rewiring))]
        : []),
      ...(outgoing.length > 0 ? [deferredFile({ path: 'exports.tf' }, () => renderOutlets(outgoing))] : []),
    ],
    users,
    lineEndOf(config.root.files[0]?.text ?? ''),
  );
  const generatedSecrets = generated.filter((file) => 'mode' in file && file.mode === 0o600).map(({ path }) => path);
  const root: Root = {
    name,
    backend: required(backends.components.get(name), `backend of ${name}`),
    files: [
      ...users,
      ...generated,
      ...lockFile(config.tree, providersNeeded(survey, contents)),
      gitignore(config.tree, [...values.private, ...generatedSecrets, ...carried.secretFiles]),
    ],
    after: unique([...incoming.map(({ producer }) => producer), ...order.after]),
    remoteStates: inlets.remoteStates,
    inputs: inlets.inputs,
    variables: [
      ...namesUnder('var.', held.keys()).sort(),
      ...backend.variables,
      ...(inlets.inputs ?? []).map(({ variable }) => variable),
    ],
    varFiles: values.varFiles,
    secretFiles: carried.secretFiles,
    outputs: [...config.root.outputs.values()]
      .filter(({ address }) => held.has(address))
      .map((output) => ({ name: output.address.slice('output.'.length), sensitive: isSet(output, 'sensitive') })),
    rewrites: rewiring.rewrites,
  };
  return { root, notices: [...order.notices, ...carried.notices] };
}

/** Deals the monolith's code out to the roots, and wires them together. */
export function rootsFromCode(request: CodeRequest): Roots {
  const { config, survey, placement, backends, directory, out } = request;
  const { workspace, workspaces } = backends.request;
  const distribution = distribute(survey, placement);
  const secretFiles = secretFilesIn(survey.holdings);
  // A monolith that is left to forget its objects may have providers that read from the new roots.
  const retiring = request.method === 'import' ? [retiredContents(survey.code, distribution)] : [];
  const wires = wiresOf(survey.code, { ...distribution, roots: [...distribution.roots, ...retiring] });
  const context: Context = {
    ...request,
    distribution,
    wires,
    transport: request.orchestrator?.(survey, wires) ?? remoteStateTransport(config.root, backends),
    site: {
      tree: config.tree,
      directory,
      out,
      reserved: [...placement.components, 'migration'],
      secretFiles,
      runsInCopy: request.orchestrator !== undefined,
    },
    shares: distribution.roots.map((contents) => shareOf(survey.code, contents, providersNeeded(survey, contents))),
    fileNames: namesInRoot(config.root.files),
    fixedWorkspace: workspaces === 'directory' && workspace !== DEFAULT_WORKSPACE ? workspace : undefined,
  };
  const built = distribution.roots.map((contents, at) =>
    buildRoot(context, contents, required(context.shares[at], 'share')),
  );
  const roots = built.map(({ root }) => root);
  const [contents] = retiring;
  const outFromMonolith = pathBetween(directory, out);
  return {
    roots,
    retired: contents && retiredCode({ ...context, code: survey.code, contents, roots, outFromMonolith }),
    wires: context.wires,
    notices: [...built.flatMap(({ notices }) => notices), ...noticesOfLeftOut(config, distribution)],
    problems: context.fixedWorkspace ? workspaceReadsInModules(config.root) : [],
  };
}
