import { groupBy, required, unique } from './collections.js';

export type NoticeKind =
  | 'anchor-moved'
  | 'backend'
  | 'depends-on-dropped'
  | 'environment'
  | 'file-copied'
  | 'ignored-by-git'
  | 'import'
  | 'left-out'
  | 'lifecycle'
  | 'module-copied'
  | 'module-opened'
  | 'module-unread'
  | 'module-unpinned'
  | 'names-monolith'
  | 'output-moved'
  | 'outside-reader'
  | 'parameters'
  | 'path'
  | 'placement'
  | 'state-mismatch'
  | 'variable';

/** Something the operator should know before signing a split. It never holds an attribute value. */
export interface Notice {
  readonly kind: NoticeKind;
  /** A warning asks for a decision or an action; `info` only informs. */
  readonly level: 'warning' | 'info';
  /** A `file:line` or an address. */
  readonly where?: string | undefined;
  readonly component?: string | undefined;
  readonly message: string;
  readonly remedy?: string | undefined;
}

/** Each item once. One that holds in only some of the named environments says in which. */
export function onceForAll<T extends { readonly message: string }>(
  environments: readonly { readonly name?: string | undefined; readonly items: readonly T[] }[],
): T[] {
  if (environments.length < 2) return environments.flatMap(({ items }) => items);
  const all = environments.flatMap(({ name, items }) => items.map((item) => ({ name, item })));
  return Array.from(groupBy(all, ({ item }) => JSON.stringify(item)).values(), (group) => {
    const { item } = required(group[0], 'an item');
    const names = unique(group.map(({ name }) => name));
    return names.length === environments.length
      ? item
      : { ...item, message: `In ${names.join(', ')}: ${item.message}` };
  });
}

export function noticesOfAll(
  environments: readonly { readonly name?: string | undefined; readonly notices: readonly Notice[] }[],
): Notice[] {
  return onceForAll(environments.map(({ name, notices }) => ({ name, items: notices })));
}
