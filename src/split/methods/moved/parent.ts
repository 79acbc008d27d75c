import { isPrivate, type OutputFile } from '../../../base/output-file.js';
import { unitOfKey } from '../../../estate/graph/parted.js';
import type { InstanceKey } from '../../../terraform/address/address.js';
import type { FileEdit } from '../../../terraform/hcl/edit.js';
import { backendFiles } from '../../backends/render.js';
import type { BackendSplit } from '../../backends/split.js';
import { namesUnder } from '../../layout/names.js';
import { rewire } from '../../layout/rewire.js';
import { KEPT_FENCE_FILE } from '../../migration/fence.js';
import { environmentFiles } from '../../roots/environment-files.js';
import { gitignore } from '../../roots/gitignore.js';
import type { Root } from '../../roots/model.js';
import { lockFile } from '../../roots/providers.js';
import { retarget } from './addresses.js';
import { crossingOrder, replaceAddress } from './interface.js';
import { everyProvider, type Nesting, PARENT, wireLocals } from './nesting.js';

/** The root's `depends_on`, `import` and `removed` follow their targets into the children. */
function editsOfParent({ survey: { code }, distribution, parent, callOf }: Nesting): FileEdit[] {
  const callOfUnit = (block: string, key?: InstanceKey): string | undefined =>
    code.isUnit(block) ? callOf(distribution.homes.get(unitOfKey(distribution.parted, block, key)) ?? '') : undefined;
  const waits = crossingOrder(distribution, PARENT, parent.references).map((wait) => ({
    file: wait.file,
    edit: replaceAddress(wait, callOfUnit(wait.address) ?? wait.address),
  }));
  return [...waits, ...retarget(code.root, callOfUnit)];
}

/** The one root. `generated` holds its module calls and its moves. */
export function parentOf(
  nesting: Nesting,
  backends: BackendSplit,
  generated: readonly OutputFile[],
): Pick<Root, 'files' | 'variables' | 'environments'> {
  const { config, survey, parent, wires, carried, callOf } = nesting;
  const rewiring = rewire(survey.code, PARENT, wires, ({ producer, output }) => `${callOf(producer)}.${output}`);
  const backend = backendFiles(backends, PARENT, []);
  const values = environmentFiles(config, backends, parent);
  // Nothing leaves this state, so nothing has to be fenced off.
  const ofBackend = backend.files.filter(({ path }) => path !== KEPT_FENCE_FILE);
  const secrets = ofBackend.filter(isPrivate).map(({ path }) => path);
  return {
    files: [
      ...nesting.filesOf(
        parent,
        [...rewiring.edits, ...editsOfParent(nesting), ...backend.edits],
        [...ofBackend, ...values.generated, ...generated, ...wireLocals(rewiring)],
      ),
      ...carried.files,
      ...values.files,
      ...lockFile(config.tree, everyProvider),
      gitignore(config.tree, [...values.private, ...secrets, ...carried.secretFiles]),
    ],
    variables: [...namesUnder('var.', config.root.variables.keys()), ...backend.variables, ...values.variables],
    environments: values.environments,
  };
}
