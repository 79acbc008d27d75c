// What only the states of several roots, side by side, can show.
import { isDeepStrictEqual } from 'node:util';
import { getOrCreate, unique } from '../base/collections.js';
import type { Finding } from '../base/findings.js';
import type { Repository } from '../estate/repository/model.js';
import { edgesOf } from '../estate/repository/order.js';
import { formatResource } from '../terraform/address/address.js';
import { isFence } from '../terraform/state/fence.js';
import type { State } from '../terraform/state/model.js';
import { type JsonObject, objectOrEmpty, unwrapDynamic } from '../terraform/state/values.js';
import type { Outcome } from './finding-list.js';

/** The states of one environment, by the absolute directory of their root. */
export type RootStates = ReadonlyMap<string, { readonly name: string; readonly state: State }>;

/** Ids that a cloud or a provider makes up, or that name their account. A plain name may recur in another account. */
const UNIQUE_ID =
  /^arn:|^\/subscriptions\/|^(projects|organizations|folders)\/|^ocid1\.|^[a-z-]+-[0-9a-f]{17}\b|^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$|^\d{17,}$/i;

function identityOf({ arn, self_link: link, id }: JsonObject): string | undefined {
  const name = [arn, link].find((one) => typeof one === 'string' && one !== '');
  // Objects such as routes and policies show the arn of what they belong to.
  return name || (typeof id === 'string' && UNIQUE_ID.test(id)) ? JSON.stringify([name, id]) : undefined;
}

function managedTwice(states: RootStates): Finding[] {
  const holders = new Map<string, { root: string; address: string }[]>();
  for (const { name: root, state } of states.values()) {
    for (const { address, instances } of state.resources) {
      for (const instance of address.mode === 'managed' ? instances : []) {
        const identity = identityOf(instance.attributes());
        if (identity === undefined) continue;
        const holder = { root, address: formatResource(address, instance.key) };
        getOrCreate(holders, `${address.type} ${identity}`, (): (typeof holder)[] => []).push(holder);
      }
    }
  }
  return [...holders.values()]
    .filter((all) => unique(all.map(({ root }) => root)).length > 1)
    .map((all) => ({
      code: 'managed-twice',
      severity: 'high',
      where: all[0]?.address ?? '',
      message: 'Several roots manage one object. Each undoes the changes of the other, and either can destroy it.',
      details: all.map(({ root, address }) => `${address} in ${root}`),
      remedy: 'Keep it in one root. In the others, replace its block by a `removed` block with `destroy = false`.',
    }));
}

function staleCopies(repository: Repository, states: RootStates): Finding[] {
  return edgesOf(repository).flatMap((read): Finding[] => {
    const [reader, producer] = [read.reader, read.producer].map(({ directory }) => states.get(directory));
    if (!reader || !producer || read.module) return [];
    const block = reader.state.resources.find((one) => formatResource(one.address) === read.address);
    const [instance, another] = block?.instances ?? [];
    if (!instance || another) return [];
    const copy = objectOrEmpty(unwrapDynamic(instance.attributes().outputs));
    const isRead = (name: string): boolean =>
      read.wholeUses.length > 0 || read.uses.some(({ output }) => output === name);
    const stale = producer.state.outputs.filter(
      (output) =>
        isRead(output.name) &&
        Object.hasOwn(copy, output.name) &&
        !isDeepStrictEqual(copy[output.name], output.value()),
    );
    if (stale.length === 0) return [];
    return [
      {
        code: 'wire-stale',
        severity: 'medium',
        where: `${read.address} in ${reader.name}`,
        message: `${producer.name} has changed these outputs since ${reader.name} was last applied, so it still runs on the old values.`,
        details: stale.map(({ name }) => name),
        remedy: `Plan and apply ${reader.name}.`,
      },
    ];
  });
}

export function findingsAcross(repository: Repository, all: RootStates): Outcome {
  // A fenced state cannot be applied, and holds copies on purpose while a migration runs.
  const states = new Map([...all].filter(([, { state }]) => !state.resources.some(isFence)));
  if (states.size < 2) return {};
  const [twice, stale] = [managedTwice(states), staleCopies(repository, states)];
  return {
    findings: [...twice, ...stale],
    passed: [
      ...(twice.length === 0 ? ['No object with a unique id is in two states.'] : []),
      ...(stale.length === 0 ? ["No reader's stored copy of an output is stale."] : []),
    ],
  };
}
