import type { Call } from '../hcl/ast.js';
import {
  ANY,
  collectionOf,
  commonToAll,
  elementOf,
  isCollection,
  isPrimitive,
  type Kind,
  memberOf,
  STRING,
  structureOf,
  type Type,
} from './type.js';

const giving = (type: Type, names: string): [string, Type][] =>
  names.split(/\s+/).map((name) => [name, { ...type, present: true }]);

const RESULTS: ReadonlyMap<string, Type> = new Map([
  ...giving(
    STRING,
    `format join lower upper title replace substr trimspace trimprefix trimsuffix file jsonencode
    yamlencode base64encode cidrsubnet cidrhost md5 sha1 sha256`,
  ),
  ...giving({ ...ANY, kind: 'number' }, 'length min max ceil floor'),
  ...giving({ ...ANY, kind: 'bool' }, 'can contains alltrue anytrue startswith endswith'),
  ...giving(collectionOf('list', STRING), 'compact split sort formatlist cidrsubnets'),
]);

/** The result of a function, where its arguments' types leave no doubt. */
export function certainResult(name: string, types: readonly Type[]): Type {
  const [first = ANY] = types;
  const { present } = first;
  const cast = name.startsWith('to') ? name.slice(2) : undefined;
  if (isPrimitive(cast)) return { ...ANY, kind: cast, present };
  if (isCollection(cast)) {
    const { kind } = elementOf(first);
    return { ...collectionOf(cast, isPrimitive(kind) ? { ...ANY, kind } : ANY), present };
  }
  if (name === 'sensitive') return first;
  if (name === 'merge' && types.every(({ kind, each, present }) => kind === 'object' && present && !each))
    return {
      ...structureOf(
        'object',
        types.flatMap(({ keys }) => [...keys]),
      ),
      present: true,
    };
  return RESULTS.get(name) ?? ANY;
}

/** The result that a function usually has. An empty or a null argument can give it another. */
export function likelyResult({ name, args }: Call, types: readonly Type[]): Type {
  const [first = ANY, second = ANY] = types;
  const allAre = (kind: Kind): boolean => types.every((type) => type.kind === kind);
  switch (name) {
    case 'try':
    case 'coalesce':
    case 'coalescelist':
    case 'nonsensitive':
      return types.slice(1).every(({ kind }) => kind === 'any') ? first : commonToAll(types);
    case 'toset':
    case 'setunion':
    case 'setintersection':
    case 'setsubtract':
    case 'fileset':
      return collectionOf('set', elementOf(first));
    case 'tolist':
    case 'distinct':
    case 'range':
      return collectionOf('list', elementOf(first));
    case 'tomap':
      return collectionOf('map', elementOf(first));
    case 'keys':
    case 'values':
      return collectionOf(first.kind === 'map' ? 'list' : 'tuple', name === 'keys' ? STRING : elementOf(first));
    case 'slice':
    case 'reverse':
      return collectionOf(first.kind === 'list' || first.kind === 'set' ? 'list' : 'tuple', elementOf(first));
    case 'concat':
      return collectionOf(allAre('list') ? 'list' : 'tuple', commonToAll(types.map(elementOf)));
    case 'zipmap':
      return collectionOf(second.kind === 'list' ? 'map' : 'object', elementOf(second));
    case 'merge':
      return allAre('map')
        ? commonToAll(types)
        : certainResult(
            name,
            types.map((type) => ({ ...type, present: true })),
          );
    case 'element':
    case 'one':
      return elementOf(first);
    case 'lookup':
      return args[1]?.kind === 'literal' ? memberOf(first, String(args[1].value)) : elementOf(first);
    default:
      return certainResult(name, types);
  }
}
