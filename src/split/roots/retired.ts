import { required } from '../../base/collections.js';
import { renderTemplate } from '../../base/templates.js';
import { credentialsLeftOut } from '../../terraform/backend/credentials.js';
import { addRemoteReads, stateMethod, writtenSecrets } from '../../terraform/backend/encryption.js';
import { formatHcl } from '../../terraform/hcl/format.js';
import type { Code } from '../../terraform/references/code.js';
import { ALL, unite } from '../../terraform/references/demand.js';
import { remoteStateBlock } from '../backends/remote-state.js';
import { remoteStateVariables } from '../backends/render.js';
import type { BackendSplit } from '../backends/split.js';
import type { Contents, Distribution } from '../layout/contents.js';
import { rewire } from '../layout/rewire.js';
import type { Wire } from '../layout/wires.js';
import { codeFiles, namesInRoot, type Share, shareOf } from './code-files.js';
import type { RetiredCode, Root } from './model.js';
import { remoteStateNames, remoteStateTransport, renderInlets } from './wiring.js';

/** Not a name that a component can have. */
const RETIRED = 'the monolith';

/**
 * What the monolith's code must go on holding: its providers, without which the engine cannot forget their objects,
 * and its variables, which pipelines still pass.
 */
export function retiredContents(code: Code, { homes }: Distribution): Contents {
  const { root } = code;
  const contents: Contents = { name: RETIRED, held: new Map(), blocks: [], references: [] };
  const { held, references } = contents;
  for (const address of [...root.providers.keys(), ...root.variables.keys()]) held.set(address, ALL);
  const seeds = [
    ...[...held.keys()].flatMap((address) => code.referencesOf(address)),
    ...root.settings.flatMap((part) => code.referencesOfBlock(part)),
  ];
  code.walk(seeds, (reference) => {
    const { address, demand } = reference;
    references.push(reference);
    const isLocal = root.locals.has(address);
    if (homes.has(address) || (!isLocal && !code.declarationOf(address))) return false;
    held.set(address, isLocal ? unite(held.get(address) ?? demand, demand) : ALL);
    return true;
  });
  return { ...contents, references: [...new Set(references)] };
}

export interface RetiredRequest {
  readonly code: Code;
  readonly contents: Contents;
  readonly backends: BackendSplit;
  readonly roots: readonly Root[];
  readonly shares: readonly Share[];
  readonly wires: readonly Wire[];
  readonly outFromMonolith: string;
}

/** The monolith's code once it owns nothing. Its outputs now come from the new roots, so outside readers go on working. */
export function retiredCode(request: RetiredRequest): RetiredCode {
  const { code, contents, backends, roots } = request;
  const { backend } = backends.request;
  const incoming = request.wires.filter(({ uses }) => uses.some(({ consumer }) => consumer === RETIRED));
  const rewiring = rewire(code, RETIRED, incoming, remoteStateTransport(code.root, backends).read);
  const names = remoteStateNames(code.root, backends);
  const producers = new Set(incoming.map(({ producer }) => producer));
  const read = roots
    .filter(({ name, outputs }) => outputs.length > 0 || producers.has(name))
    .map(({ name: component, outputs }) => ({ component, outputs, name: required(names.get(component), component) }));
  // These blocks spell paths as a root under OUT would.
  const blocks = read.map(({ component, name }) =>
    remoteStateBlock(backends, component, name).replaceAll('= "../', () => `= "${request.outFromMonolith}/`),
  );
  const outputs = read.flatMap(({ name: source, outputs: own }) => own.map((output) => ({ ...output, source })));

  const { encryption } = backend;
  const [method, block] = [encryption && stateMethod(encryption), encryption?.blocks.at(-1)];
  const decrypting =
    method && block && read.length > 0
      ? [
          addRemoteReads(
            block,
            read.map(({ name }) => name),
            method,
          ),
        ]
      : [];
  const share = shareOf(code, contents, () => true);
  const edits = [...rewiring.edits, ...decrypting];
  // Backend settings that are not known come from variables, as in the roots.
  const variables = read.length > 0 ? remoteStateVariables(backends) : [];
  const forwarding =
    renderInlets({ file: '', blocks: (): string[] => blocks, remoteStates: [] }, rewiring) +
    renderTemplate('split/methods/import/outputs.tf', { outputs });
  return {
    kept: codeFiles(namesInRoot(code.root.files), [...request.shares, share], share, edits),
    added: read.length > 0 ? [{ path: 'new_roots.tf', text: formatHcl(forwarding) }, ...variables] : [],
    remoteStates: read.map(({ name, component }) => ({ name, component })),
    holdsCredentials:
      credentialsLeftOut(backend).length > 0 || (encryption !== undefined && writtenSecrets(encryption).length > 0),
  };
}
