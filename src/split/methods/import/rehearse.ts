import { join, resolve } from 'node:path';
import { required } from '../../../base/collections.js';
import { throwIfAny } from '../../../base/diagnostic.js';
import { didYouMean } from '../../../base/suggest.js';
import { decodeText } from '../../../base/text.js';
import { formatKeyless } from '../../../terraform/address/address.js';
import { callNamesOf } from '../../../terraform/address/calls.js';
import { keyless } from '../../../terraform/address/parse.js';
import { requireGenerated } from '../../roots/generated-files.js';
import type { RootToPlan, SplitToVerify } from '../method.js';
import { rootsToPlan } from '../separate-roots.js';
import { HAND_OVER_LIST, listedResources } from './hand-over.js';
import { modulesWithProviders } from './notices.js';
import { parseRetirement, RETIRED_CODE, RETIREMENT_FILE } from './retirement.js';

function readPart({ out, tree }: SplitToVerify, path: string): string {
  requireGenerated(out, tree, path, 'bad-migration');
  return decodeText(tree.read(path), join(out, path));
}

function handedOver(split: SplitToVerify): Set<string> {
  const { out, state, migration } = split;
  // The list serves every environment.
  const elsewhere = (migration.environments ?? []).flatMap(({ components }) =>
    components.flatMap(({ instances }) => instances.map(({ before }) => keyless(before))),
  );
  const listed = new Set(listedResources(readPart(split, HAND_OVER_LIST)));
  const managed = state.resources.filter(({ address }) => address.mode === 'managed');
  const present = new Set([...managed.map(({ address }) => formatKeyless(address)), ...elsewhere]);
  throwIfAny(
    [...listed]
      .filter((address) => !present.has(address))
      .map((address) => ({
        code: 'not-in-state',
        where: join(out, HAND_OVER_LIST),
        cause: `The monolith's state has no resource ${address}.`,
        remedy: `${didYouMean(keyless(address), [...present])}Write each address without keys.`,
      })),
  );
  return listed;
}

/** Each root starts with only what `hand-over.sh` brings, and really imports the rest. The monolith comes last. */
export function importingRoots(split: SplitToVerify): RootToPlan[] {
  const { out, monolithDirectory: monolith, migration, state } = split;
  const roots = rootsToPlan(split);
  const listed = handedOver(split);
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
  const { obsolete, remoteStates, variable } = parseRetirement(readPart(split, RETIREMENT_FILE));
  // The runbook has these taken out by hand.
  const byHand = new Set(modulesWithProviders(state).flatMap(callNamesOf));
  const directory = join(out, RETIRED_CODE);
  const retired: RootToPlan = {
    name: 'the monolith',
    directory,
    resources: [],
    stored: state.resources.filter(({ address }) => !byHand.has(address.module[0]?.name ?? '')),
    expects: 'forget',
    workspace: migration.monolith.workspace,
    varFiles: migration.monolith.varFiles.map((file) => resolve(monolith, file)),
    vars: variable ? [`${variable}=${migration.environment}`] : [],
    remoteStates,
    secretFiles: [],
    leftOut: [],
    laidOver: { directory: monolith, obsolete },
  };
  return [...importing, retired];
}
