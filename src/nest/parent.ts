import { DEFAULT_WORKSPACE } from '../backend/model.js';
import { backendFiles } from '../backend/render.js';
import type { BackendSplit } from '../backend/split.js';
import type { FileEdit } from '../hcl/edit.js';
import { namesUnder } from '../layout/names.js';
import { rewire } from '../layout/rewire.js';
import { KEPT_FENCE_FILE } from '../migration/fence.js';
import { gitignore } from '../roots/gitignore.js';
import type { Root } from '../roots/model.js';
import { lockFile } from '../roots/providers.js';
import { valueFiles } from '../roots/value-files.js';
import type { OutputFile } from '../util/output-file.js';
import { retarget } from './addresses.js';
import { everyProvider, type Family, PARENT } from './family.js';
import { crossingOrder, replaceAddress } from './interface.js';

/** The root reads its children's outputs, and its `import` and `removed` blocks follow their targets. */
function editsOfParent({ survey: { code }, distribution, parent, wires, callOf }: Family): FileEdit[] {
  const callOfUnit = (unit: string): string | undefined =>
    code.isUnit(unit) ? callOf(distribution.homes.get(unit) ?? '') : undefined;
  const { edits } = rewire(code, PARENT, wires, ({ producer, output }) => `${callOf(producer)}.${output}`);
  const waits = crossingOrder(distribution, PARENT, parent.references).map((wait) => ({
    file: wait.file,
    edit: replaceAddress(wait, callOfUnit(wait.address) ?? wait.address),
  }));
  return [...edits, ...waits, ...retarget(code.root, callOfUnit)];
}

/** The one root. `generated` holds its module calls and its moves. */
export function parentOf(
  family: Family,
  backends: BackendSplit,
  generated: readonly OutputFile[],
): Pick<Root, 'files' | 'variables' | 'varFiles'> {
  const { config, parent, carried } = family;
  const backend = backendFiles(backends, PARENT, []);
  const values = valueFiles(config, parent, backends.request.workspace === DEFAULT_WORKSPACE);
  // Nothing leaves this state, so nothing has to be fenced off.
  const ofBackend = backend.files.filter(({ path }) => path !== KEPT_FENCE_FILE);
  const secrets = ofBackend.filter((file) => 'mode' in file && file.mode === 0o600).map(({ path }) => path);
  return {
    files: [
      ...family.filesOf(parent, [...editsOfParent(family), ...backend.edits], [...ofBackend, ...generated]),
      ...values.files,
      ...carried.copies.map((path) => ({ path, copyOf: path })),
      ...lockFile(config.tree, everyProvider),
      gitignore(config.tree, [...values.private, ...secrets, ...carried.secretFiles]),
    ],
    variables: [...namesUnder('var.', config.root.variables.keys()), ...backend.variables],
    varFiles: values.varFiles,
  };
}
