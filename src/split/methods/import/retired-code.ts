import { required } from '../../../base/collections.js';
import type { OutputFile } from '../../../base/output-file.js';
import { renderTemplate } from '../../../base/templates.js';
import { credentialsLeftOut } from '../../../terraform/backend/credentials.js';
import { addRemoteReads, stateMethod, writtenSecrets } from '../../../terraform/backend/encryption.js';
import { formatHcl } from '../../../terraform/hcl/format.js';
import type { Code } from '../../../terraform/references/code.js';
import { ALL, unite } from '../../../terraform/references/demand.js';
import { remoteStateBlock } from '../../backends/remote-state.js';
import { remoteStateVariables } from '../../backends/render.js';
import type { BackendSplit } from '../../backends/split.js';
import type { Contents, Distribution } from '../../layout/contents.js';
import { rewire } from '../../layout/rewire.js';
import { wiresReadBy } from '../../layout/wires.js';
import type { DividedCode } from '../../model.js';
import { codeFiles, namesInRoot, shareOf } from '../../roots/code-files.js';
import { renderReads } from '../../roots/connections.js';
import { sharesOf } from '../../roots/from-code.js';
import type { Root } from '../../roots/model.js';
import { connectByRemoteState, remoteStateNames } from '../../wirings/remote-state/connect.js';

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

/** The monolith's code once it has forgotten its objects. Paths are relative to it. */
export interface RetiredCode {
  /** What is left of the user's files. */
  readonly kept: readonly OutputFile[];
  readonly added: readonly OutputFile[];
  readonly remoteStates: Root['remoteStates'];
  readonly holdsCredentials: boolean;
  /** The variable that must be given the environment's name, since the monolith's own files of values lack it. */
  readonly variable: string | undefined;
}

/** The monolith's code once it owns nothing. Its outputs now come from the new roots, so outside readers go on working. */
export function retiredCode(
  divided: DividedCode,
  backends: BackendSplit,
  roots: readonly Root[],
  outFromMonolith: string,
): RetiredCode {
  const { code } = divided.survey;
  const contents = retiredContents(code, divided.distribution);
  const { backend } = backends.request;
  const incoming = wiresReadBy(RETIRED, divided.wires);
  const rewiring = rewire(code, RETIRED, incoming, connectByRemoteState(divided, backends).read);
  const names = remoteStateNames(code.root, backends);
  const producers = new Set(incoming.map(({ producer }) => producer));
  const read = roots
    .filter(({ name, outputs }) => outputs.length > 0 || producers.has(name))
    .map(({ name: component, outputs }) => ({ component, outputs, name: required(names.get(component), component) }));
  // These blocks spell paths as a root under OUT would.
  const blocks = read.map(({ component, name }) =>
    remoteStateBlock(backends, component, name).replaceAll('= "../', () => `= "${outFromMonolith}/`),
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
  const { selector } = backends.environments ?? {};
  const variable = blocks.some((text) => text.includes(`[${selector?.code}]`)) ? selector?.variable : undefined;
  const forwarding =
    renderReads(blocks, rewiring.locals) + renderTemplate('split/methods/import/outputs.tf', { outputs, variable });
  return {
    kept: codeFiles(namesInRoot(code.root.files), [...sharesOf(divided), share], share, edits),
    added: read.length > 0 ? [{ path: 'new_roots.tf', text: formatHcl(forwarding) }, ...variables] : [],
    remoteStates: read.map(({ name, component }) => ({ name, component })),
    variable,
    holdsCredentials:
      credentialsLeftOut(backend).length > 0 || (encryption !== undefined && writtenSecrets(encryption).length > 0),
  };
}
