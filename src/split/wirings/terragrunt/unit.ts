import { posix, resolve } from 'node:path';
import { unique } from '../../../base/collections.js';
import type { Notice } from '../../../base/notice.js';
import { levelsUp, pathBetween } from '../../../base/paths.js';
import { hclString } from '../../../base/quote.js';
import { renderTemplate } from '../../../base/templates.js';
import type { Monolith } from '../../../estate/monolith.js';
import { STATE_FILE, WORKSPACE_DIRECTORY } from '../../../terraform/backend/kinds.js';
import { DEFAULT_WORKSPACE } from '../../../terraform/backend/model.js';
import { formatHcl } from '../../../terraform/hcl/format.js';
import { printKey, printValue } from '../../../terraform/hcl/print.js';
import { identifierFrom, Names } from '../../layout/names.js';
import type { Root, Roots } from '../../roots/model.js';
import { UNIT_FILE } from './read-unit.js';

const COMMENTS_AND_LOCAL_BACKEND = /^\s*(#|\/\/).*|backend\s+"local"\s*\{[^}]*\}/gm;

/** How many directories above a root lie the modules and files that it reads. */
function reachOf({ files, secretFiles }: Root): number {
  const written = files.flatMap((file) =>
    'text' in file ? (file.text.replace(COMMENTS_AND_LOCAL_BACKEND, '').match(/(\.\.\/)+/g) ?? []) : [],
  );
  return [...written, ...files.map(({ path }) => path), ...secretFiles].reduce(
    (most, path) => Math.max(most, levelsUp(path)),
    0,
  );
}

function inUnit(prefix: string, path: unknown): string {
  const text = hclString(String(path)).slice(1);
  return `"${prefix}${/^(\/|[A-Za-z]:)/.test(text) ? '' : '${get_terragrunt_dir()}/'}${text}`;
}

/** In Terragrunt's cache a relative path would name a state that is deleted with the cache. */
function localStateArguments({ backend: { backend } }: Pick<Root, 'backend'>): string[] {
  if (backend.type !== 'local') return [];
  const { path = STATE_FILE, workspace_dir: directory = WORKSPACE_DIRECTORY } = backend.settings;
  return [inUnit('-backend-config=path=', path), inUnit('-backend-config=workspace_dir=', directory)];
}

/** `top` is the directory that Terragrunt copies. */
function copying(root: Root, directory: string, top: string): object {
  const fromTop = (path: string): string => pathBetween(top, resolve(directory, path));
  const hidden = [...root.files.filter((file) => 'copyOf' in file).map(({ path }) => path), ...root.secretFiles]
    .map(fromTop)
    .filter((path) => /(^|\/)\./.test(path));
  const isAbove = top !== directory;
  return {
    source: isAbove ? `${pathBetween(directory, top)}//${fromTop('.')}` : undefined,
    included: hidden.length > 0 ? printValue(hidden) : undefined,
    excluded: printValue([
      ...['*.tfstate', '*.tfstate.*'].map((name) => (isAbove ? `**/${name}` : name)),
      ...(isAbove ? [fromTop('../migration')] : []),
    ]),
  };
}

/** What the engine gets in each named environment. One variable in Terragrunt's own environment chooses among them. */
function environmentsOf({ environments }: Root): object[] {
  const list = (items: readonly string[]): string => `[${items.join(', ')}]`;
  return environments.flatMap(({ name, backend, backendConfig, varFiles }) =>
    name === undefined
      ? []
      : {
          key: printKey(name),
          workspace: backend.workspace,
          init: list([
            ...backendConfig.map((file) => inUnit('-backend-config=', file)),
            ...localStateArguments({ backend }),
          ]),
          values: list(varFiles.map((file) => inUnit('-var-file=', file))),
        },
  );
}

function unitText(root: Root, { engine }: Monolith, directory: string, top: string): string {
  const { inputs = [], after, backend } = root;
  const varFiles = root.environments[0]?.varFiles ?? [];
  const producers = unique(inputs.map(({ component }) => component));
  const taken = new Names([]);
  const labels = new Map(producers.map((component) => [component, taken.claim(identifierFrom(component))]));
  const ordered = after.filter((component) => !labels.has(component));
  const text = renderTemplate('split/wirings/terragrunt/terragrunt.hcl', {
    engine: engine.kind,
    isTerraform: engine.kind === 'terraform',
    ...copying(root, directory, top),
    environments: environmentsOf(root),
    localState: localStateArguments(root),
    workspace: backend.workspace !== DEFAULT_WORKSPACE && backend.workspace,
    varFiles: varFiles.length > 0 && `[${varFiles.map((file) => inUnit('-var-file=', file)).join(', ')}]`,
    dependencies: Array.from(labels, ([component, label]) => ({ label, path: posix.join('..', component) })),
    ordered: ordered.length > 0 && printValue(ordered.map((component) => posix.join('..', component))),
    inputs: inputs.map(({ variable, component, output, json }) => {
      const value = `dependency.${labels.get(component)}.outputs.${output}`;
      return { variable, code: json ? `jsonencode(${value})` : value };
    }),
  });
  return formatHcl(text);
}

/** Makes each root a Terragrunt unit. `out` is absolute. */
export function withUnits(built: Roots, monolith: Monolith, out: string): Roots {
  const notices: Notice[] = [];
  const roots = built.roots.map((root): Root => {
    const directory = resolve(out, root.name);
    const reach = reachOf(root);
    if (reach > 1) {
      notices.push({
        kind: 'path',
        level: 'warning',
        component: root.name,
        message: `${root.name} reads modules or files outside the split, so Terragrunt copies all of ${'../'.repeat(reach)} into its cache to run it.`,
        remedy: `If that is too much, move them into the split, or add to exclude_from_copy in ${UNIT_FILE}.`,
      });
    }
    const text = unitText(root, monolith, directory, resolve(directory, '../'.repeat(reach)));
    const files = root.files
      .filter(({ path }) => path !== UNIT_FILE)
      .map((file) =>
        file.path === '.gitignore' && 'text' in file ? { ...file, text: `.terragrunt-cache/\n${file.text}` } : file,
      );
    return { ...root, files: [...files, { path: UNIT_FILE, text }] };
  });
  return { ...built, roots, notices: [...built.notices, ...notices] };
}
