import { isObject, type JsonObject, valueAt } from '../../../terraform/state/values.js';

export interface FilledId {
  readonly id: string;
  /** The values that it was made of. */
  readonly parts: readonly string[];
}

function attributeAt(attributes: JsonObject, path: string): unknown {
  return valueAt(
    attributes,
    path.split('.').map((attribute) => ({ attribute })),
  );
}

/** A number that parsing may have rounded counts as missing. */
function textOf(value: unknown): string[] {
  if (typeof value === 'string') return value === '' ? [] : [value];
  return typeof value === 'boolean' || Number.isSafeInteger(value) ? [String(value)] : [];
}

function valuesOf(attributes: JsonObject, field: string): string[] {
  const [names = '', filter, other = ''] = field.split(':');
  if (names.includes('+')) {
    return names.split('+').flatMap((name) => {
      const value = name === '' ? null : attributeAt(attributes, name);
      if (typeof value === 'boolean') return value ? [name] : [];
      return [value].flat().flatMap(textOf);
    });
  }
  const [first] = names.split('|').flatMap((name) => textOf(attributeAt(attributes, name)));
  if (first === undefined) return [];
  if (filter === 'last') return [first.slice(first.lastIndexOf('/') + 1)];
  if (filter !== 'before') return [first];
  const end = first.indexOf(`/${textOf(attributeAt(attributes, other))[0]}`);
  return end > 0 ? [first.slice(0, end)] : [];
}

/** Fills in one of the catalog's forms; `undefined` when the object lacks an attribute that it needs. */
export function fillIdForm(form: string, attributes: JsonObject): FilledId | undefined {
  let id = '';
  const parts: string[] = [];
  for (const piece of form.match(/\[[^\]]*\]|[^[]+/g) ?? []) {
    const optional = piece.startsWith('[');
    const used: string[][] = [];
    const text = (optional ? piece.slice(1, -1) : piece).replace(
      /\{([^}]+)\}/g,
      (_, field: string, at: number, all) => {
        const values = valuesOf(attributes, field);
        used.push(values);
        return values.join(all[at - 1]);
      },
    );
    if (used.every((values) => values.length > 0)) {
      id += text;
      parts.push(...used.flat());
    } else if (!optional) return undefined;
  }
  return { id, parts };
}

function isEmpty(value: unknown): boolean {
  return !value || ((Array.isArray(value) || isObject(value)) && Object.keys(value).length === 0);
}

function valuesInBlocks(block: unknown, [name, ...rest]: readonly string[]): unknown[] {
  if (name === undefined) return [block ?? null];
  return [block].flat().flatMap((one) => (isObject(one) ? valuesInBlocks(one[name], rest) : []));
}

/** Those of the catalog's unread arguments that this object would get a change for. */
export function unreadArguments(unread: readonly string[], attributes: JsonObject): string[] {
  return unread.flatMap((entry) => {
    const [, name = '', always, usual] = /^([\w.]+)(?:(!)|=(.*))?$/.exec(entry) ?? [];
    const changes = (value: unknown): boolean =>
      value !== null &&
      (Boolean(always) || (usual === undefined ? !isEmpty(value) : ![usual, ''].includes(String(value))));
    return valuesInBlocks(attributes, name.split('.')).some(changes) ? [name] : [];
  });
}
