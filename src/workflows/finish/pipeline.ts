import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { edited, type FileChange } from '../../base/change-set.js';
import { unique } from '../../base/collections.js';
import { pathBetween } from '../../base/paths.js';
import { decodeText } from '../../base/text.js';
import { isUnder, mentionsOf } from '../../estate/repository/mentions.js';
import { readRootCode } from '../../io/repository.js';
import { readRecord } from '../../io/split-record.js';
import { ATLANTIS_FILE, updateAtlantis } from '../../split/finish/atlantis.js';
import { CODEOWNERS_FILES, updateCodeowners } from '../../split/finish/codeowners.js';
import type { LeftToDo, NewRoot } from '../../split/finish/model.js';
import { isTerraformFile } from '../../split/finish/old-code.js';
import { isStateFile } from '../../split/layout/carrier.js';
import { localTree } from '../../split/layout/carry-modules.js';
import { methods } from '../../split/methods/index.js';
import type { Migration, RootInvocation } from '../../split/migration/model.js';
import { DEFAULT_WORKSPACE } from '../../terraform/backend/model.js';
import { isValueFile } from '../../terraform/config/files.js';
import type { Checkout } from './removal.js';

export const README = 'migration/README.md';

/** The new roots, with what each holds and what it reads from elsewhere in the repository. */
export function newRootsOf({ top, out, files }: Checkout, migration: Migration): NewRoot[] {
  const generated = methods[migration.method].rootsIn(join(top, out), migration);
  const generations = new Map<string, number>();
  return generated.map(({ name, directory, dependsOn }) => {
    const path = pathBetween(top, directory);
    const own = files.filter((file) => isUnder(file, path));
    const { config } = readRootCode(top, directory, migration.engine.kind);
    const modules = config ? [...localTree(config.root)].map((module) => posix.join(path, module.directory)) : [];
    const relativePaths = own.filter(isTerraformFile).map((file) => {
      const paths = readFileSync(join(top, file), 'utf8').match(/\.\.\/[^"\n]*/g) ?? [];
      return { file, line: 1, text: paths.join('"') };
    });
    const isOutside = (used: string): boolean =>
      !isUnder(path, used) &&
      !used.startsWith('../') &&
      !generated.some((root) => isUnder(used, pathBetween(top, root.directory)));
    const named = mentionsOf('.', relativePaths, files).map((mention) => mention.path);
    const uses = unique([...modules, ...named])
      .filter((used) => isOutside(used) && !isStateFile(used))
      .flatMap((used) => (files.includes(used) ? used : files.some((file) => isUnder(file, used)) ? `${used}/` : []));
    const generation = Math.max(-1, ...dependsOn.map((other) => generations.get(other) ?? 0)) + 1;
    generations.set(name, generation);
    return { name, path, dependsOn, generation, files: own.map((file) => posix.relative(path, file)), uses };
  });
}

/** What any pipeline has to know of the roots' files of values and of backend settings. */
export function inputsToSupply({ top, monolith, out, files }: Checkout, migrations: readonly Migration[]): LeftToDo[] {
  const flagsOf = ({ varFiles, backendConfig }: RootInvocation): string => [...varFiles, '', ...backendConfig].join();
  const differ = migrations.some((migration) =>
    methods[migration.method].rootsIn(out, migration).some((root) => flagsOf(root) !== flagsOf(migration.monolith)),
  );
  const flags = 'The roots take other -var-file or -backend-config flags than the monolith did. Give pipelines these.';
  const missing = [...(readRecord(join(top, out))?.files.keys() ?? [])]
    .filter((path) => !path.startsWith('migration/') && (isValueFile(path) || path.endsWith('.tfbackend')))
    .map((path) => posix.join(out, path))
    .filter((path) => !files.includes(path));
  const outside = unique(migrations.flatMap((one) => [...one.monolith.varFiles, ...one.monolith.backendConfig]))
    .map((path) => posix.join(monolith, path))
    .filter((path) => files.includes(path) && !isUnder(path, monolith));
  return [
    ...(differ ? [{ where: posix.join(out, README), message: flags }] : []),
    ...outside.map((where) => ({ where, message: 'The new roots do not read it. Each has its own share of it.' })),
    ...missing.map((where) => ({ where, message: 'It is not in git, so supply it wherever this root runs.' })),
  ];
}

/** Updates Atlantis and CODEOWNERS. `remaining` are the files that stay in the repository. */
export function updatePipeline(
  { top, monolith, files }: Checkout,
  migrations: readonly Migration[],
  roots: readonly NewRoot[],
  remaining: readonly string[],
): { changes: FileChange[]; left: LeftToDo[] } {
  const inMonolith = remaining
    .filter((file) => isUnder(file, monolith))
    .map((file) => posix.relative(`/${monolith}`, `/${file}`));
  const droppedWorkspaces = migrations
    .filter(({ components }) => components.every(({ workspace }) => workspace === DEFAULT_WORKSPACE))
    .map((migration) => migration.monolith.workspace);
  const left: LeftToDo[] = [];
  const rewrite = (path: string, text: string): string => {
    if (path !== ATLANTIS_FILE) return updateCodeowners(text, monolith, roots, inMonolith);
    const result = updateAtlantis(text, { monolith, roots, droppedWorkspaces });
    left.push(...result.left);
    return result.text;
  };
  const changes = [ATLANTIS_FILE, ...CODEOWNERS_FILES]
    .filter((path) => files.includes(path))
    .flatMap((path) => {
      const before = readFileSync(join(top, path));
      const text = decodeText(before, path);
      const after = rewrite(path, text);
      return after === text ? [] : edited(path, before, after);
    });
  return { changes, left };
}
