import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { required } from '../../base/collections.js';
import { StatesplitError, throwIfAny } from '../../base/diagnostic.js';
import { didYouMean } from '../../base/suggest.js';
import { decodeText } from '../../base/text.js';
import { keyless } from '../../check/drift/engine-plan.js';
import { readCodeFiles } from '../../io/backend-stub.js';
import type { GeneratedSplit } from '../../io/split.js';
import { HAND_OVER_LIST, listedResources } from '../../split/methods/import/hand-over.js';
import { modulesWithProviders } from '../../split/methods/import/notices.js';
import { parseRetirement, RETIRED_CODE, RETIREMENT_FILE } from '../../split/methods/import/retirement.js';
import { formatKeyless } from '../../terraform/address/address.js';
import { isCodeFile } from '../../terraform/config/files.js';
import type { StoredState } from '../../terraform/state/read.js';
import { copyMonolith } from './copy.js';
import type { Stage } from './rehearsal.js';
import type { RootToPlan } from './roots.js';

function readPart(out: string, name: string): string {
  const path = join(out, name);
  if (existsSync(path)) return decodeText(readFileSync(path), path);
  const remedy = 'Restore it, or run `statesplit generate` again.';
  throw new StatesplitError({
    code: 'bad-migration',
    where: path,
    cause: 'This file of the split is missing.',
    remedy,
  });
}

function handedOver(out: string, state: StoredState): Set<string> {
  const listed = new Set(listedResources(readPart(out, HAND_OVER_LIST)));
  const present = new Set(
    state.resources.filter(({ address }) => address.mode === 'managed').map(({ address }) => formatKeyless(address)),
  );
  throwIfAny(
    [...listed]
      .filter((address) => !present.has(address))
      .map((address) => ({
        code: 'not-in-state',
        where: join(out, HAND_OVER_LIST),
        cause: `The monolith's state has no resource ${address}.`,
        remedy: `${didYouMean(address.replace(/\[[^\]]*\]/g, ''), [...present])}Write each address without keys.`,
      })),
  );
  return listed;
}

/** Each root starts with only what `hand-over.sh` brings, and really imports the rest. The monolith comes last. */
export function importingRoots(split: GeneratedSplit, state: StoredState, roots: readonly RootToPlan[]): RootToPlan[] {
  const { out, monolithDirectory: monolith, migration } = split;
  const listed = handedOver(out, state);
  const importing = roots.map(
    (root, at): RootToPlan => ({
      ...root,
      stored: root.resources.filter(({ address }) => listed.has(formatKeyless(address))),
      expects: 'import',
      imports: required(migration.components[at], root.name)
        .instances.filter(({ before }) => !listed.has(keyless(before)))
        .map(({ after }) => after),
    }),
  );
  if (monolith === undefined) return importing;
  const { obsolete, remoteStates } = parseRetirement(readPart(out, RETIREMENT_FILE));
  // The runbook has these taken out by hand.
  const byHand = new Set(modulesWithProviders(state).map((call) => call.replace(/\[.*/s, '')));
  const directory = join(out, RETIRED_CODE);
  const retired: RootToPlan = {
    name: 'the monolith',
    directory,
    resources: [],
    stored: state.resources.filter(({ address }) => !byHand.has(`module.${address.module[0]?.name}`)),
    expects: 'forget',
    workspace: migration.monolith.workspace,
    varFiles: migration.monolith.varFiles.map((file) => resolve(monolith, file)),
    remoteStates,
    secretFiles: [],
    leftOut: [],
    assemble({ engine, vault }: Stage): string {
      const copy = copyMonolith(monolith, readCodeFiles(monolith, engine.kind), mkdtempSync(join(vault, 'retired-')));
      const replacing = readdirSync(directory).filter(isCodeFile);
      // A file of the copy may be a link to the real one, which must not be written through.
      for (const name of [...obsolete, ...replacing]) rmSync(join(copy, name), { force: true });
      for (const name of replacing) cpSync(join(directory, name), join(copy, name));
      return copy;
    },
  };
  return [...importing, retired];
}
